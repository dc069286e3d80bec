package rules

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/deletion"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
)

// exposure is an object that its own deployer would delete.
type exposure struct {
	*graph.Node
	// fate is the worse one of the two events, and reasons say how they delete.
	fate    deployer.Fate
	reasons []string
	// holds is what a cascade takes with it, and defeated the part of that
	// which a marker keeps from an event that deletes this object.
	holds    *deletion.Contents
	defeated []*graph.Node
	// sparesKept is set when that takes two steps for data in the same app.
	sparesKept bool
	keeping    deployer.Keeping
	// risk is that of writing the marker.
	risk string
	// companions must be kept first, as the object cannot go without them.
	companions []*graph.Node
}

// exposures calls visit for each candidate that its deployer would delete.
// Every keep rule starts here, so that they agree on which one reports.
func exposures(g *graph.Graph, candidate func(*graph.Node) bool, visit func(exposure)) {
	for _, cluster := range g.Clusters {
		for n := range cluster.Nodes() {
			if n.InSnapshot() || !candidate(n) {
				continue
			}
			if x, ok := expose(g, n, deletion.ContainersOf(cluster).Of(n)); ok {
				visit(x)
			}
		}
	}
}

func expose(g *graph.Graph, n *graph.Node, holds *deletion.Contents) (exposure, bool) {
	x := exposure{Node: n, fate: deployer.Kept, holds: holds}
	var verdicts [len(deployer.Events)]deployer.Verdict
	for _, e := range deployer.Events {
		verdicts[e] = g.Judge(n, e)
		x.fate = min(x.fate, verdicts[e].Fate)
	}
	if x.fate > deployer.DeletedOnCommand || n.GroupKind == kinds.Namespace && kinds.ProtectedNamespace(n.Name) {
		return x, false
	}
	for _, e := range deployer.Events {
		if verdicts[e].Fate != x.fate {
			continue
		}
		x.reasons = append(x.reasons, verdicts[e].Reason)
		if x.defeated == nil {
			x.defeated, x.sparesKept = holds.Kept[e], verdicts[e].SparesKept
		}
	}
	if s := n.Sync(); s.Hook != nil && s.Replace.When == deployer.ReplacedOnSync {
		return x, false // no marker protects a hook: see data-recreated
	}
	x.keeping = n.App.Deployer.Keep(&n.Object)
	if n.App.DiscoveredBy != graph.Loose && x.keeping.Edits != nil {
		x.companions = deletion.Companions(g, n, n.App)
	}
	x.risk = markerRisk(g, n, x.keeping.Edits)
	filledInLater := func(path object.Path) bool { return n.Unknown(n.Body.At(path).Str()) }
	if miss := x.keeping.Miss; miss != nil && filledInLater(miss.Path) {
		return x, false
	}
	return x, !slices.ContainsFunc(x.keeping.Edits, func(edit object.Edit) bool { return filledInLater(edit.Path) })
}

// markerRisk says why the edits that write a marker are unsafe, if they are.
func markerRisk(g *graph.Graph, n *graph.Node, edits []object.Edit) string {
	if wish := deployer.AsksToGo(&n.Object); wish != "" {
		return "it reverses " + wish + ", which asks for deletion"
	}
	// The API server may reject a botched marker: a label with a comma, or a bare false.
	repairs := func(edit object.Edit) bool {
		old := n.Body.At(edit.Path)
		return old.Exists() && (old.Type() != object.StringType || edit.Op == object.RemoveOp)
	}
	if slices.ContainsFunc(edits, repairs) {
		return riskOfApplying(g, n)
	}
	return ""
}

// unmarked reports whether a *-not-kept rule is the one to report x.
func (x exposure) unmarked() bool { return x.defeated == nil && x.keeping.Miss == nil }

// how says in a sentence which events delete the object.
func (x exposure) how() string { return sentence(strings.Join(x.reasons, ", and ")) }

// finding offers the deployer's marker.
func (x exposure) finding(message string) lint.Finding {
	k := x.keeping
	f := lint.Finding{
		Site: lint.At(x.Node, ""), Message: message, Remedy: k.Remedy, NoFix: k.Obstacle,
		// Flux's bootstrap writes gotk-components.yaml afresh, so a marker there would not last.
		Note: x.fate == deployer.DeletedOnCommand || k.Marker == "" || path.Base(x.Origin.File) == "gotk-components.yaml",
	}
	if x.companions != nil {
		f.NoFix = "it would outlive " + sampled(x.companions) + ", which its deletion needs"
		f.Remedy = "First keep " + sampled(x.companions) + ", which its deletion needs. " + f.Remedy
	} else if k.Edits != nil {
		f.Fix = &lint.Fix{Title: "Add " + k.Marker, Risk: x.risk, Edits: k.Edits}
		if x.App.Packaging != nil {
			f.Fix.Title += ", which Flux deploys only once you raise the version of chart " + x.App.Release.Chart
		}
	}
	return f
}

// notKept is the finding of a *-not-kept rule. Loss is what goes with the
// object, if anything does.
func (x exposure) notKept(loss string) lint.Finding {
	return x.finding(fmt.Sprintf("%s has no keep annotation. %s%s", x.ID, x.how(), losing(loss)))
}

func losing(loss string) string {
	if loss == "" {
		return ""
	}
	return " That destroys " + loss + "."
}

// ingressKind matches the kinds that are named as a variant of Ingress, and so only route traffic.
var ingressKind = regexp.MustCompile(`Ingress(Route)?$`)

// stake returns what deleting an object destroys, and whether that is real harm.
func stake(p *lint.Pass, n *graph.Node, holds *deletion.Contents) (loss string, harm bool) {
	switch what := p.Graph.Data(n); {
	case what != "" && p.Graph.Retained(n) != "":
		return "", false
	case what != "":
		if holder := p.Graph.UnseenPolicy(n); holder != "" {
			what += ", unless " + holder + ", which was not seen, has the reclaim policy Retain"
		}
		return what, true
	case n.GroupKind == kinds.CRD:
		return "every " + cmp.Or(n.Get("spec", "names", "kind").Str(), "object of its kind") + " in the cluster", true
	case isNamespace(n) && len(holds.Data) > 0:
		return "all that is in it, including " + sampled(holds.Data), true
	case kinds.Custom(n.GroupKind):
		return "", p.Settings.AllCustomResources || p.Graph.Defines(n.GroupKind) && !p.Graph.Facts(n).Harmless && !ingressKind.MatchString(n.Kind)
	}
	return "", false
}
