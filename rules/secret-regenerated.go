package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/prose"
	"github.com/prunelint/prunelint/internal/secrets"
)

var secretRegenerated = lint.Rule{
	Name: "secret-regenerated", Pack: lint.Keep, Severity: lint.Warning,
	Check: func(p *lint.Pass) {
		for n := range p.Graph.Nodes() {
			if !secrets.Generates(n) || !applied(n) {
				continue
			}
			if lost := slices.DeleteFunc(secrets.Dependences(p.Graph, n), func(d secrets.Dependence) bool { return !regenerated(d.Value) }); len(lost) > 0 {
				p.Report(regeneration(n, lost))
			}
		}
	},
}

// upgrades reports whether n's chart is rendered by Helm with a cluster to look at.
// It goes by the deployer's name, which for an inferred one is the likely one's.
func upgrades(n *graph.Node) bool {
	return n.App.Release != nil && deployer.Default(n.App.Deployer.Name()).Traits().KeepsRelease
}

func regenerated(v secrets.Value) bool {
	n := v.Node
	switch s := n.Sync(); {
	case v.Random == nil:
		return v.Renewal != ""
	case s.CreateOnly, v.Random.Kept && upgrades(n):
		return false
	case s.Hook != nil:
		return !s.Hook.Test && s.Replace.When == deployer.ReplacedOnSync
	case s.Replace.When != deployer.NeverReplaced:
		return true
	}
	return !n.Get("immutable").IsTrue() && !leftAlone(v)
}

// leftAlone reports whether an Application ignores a value, and also keeps it out of its syncs.
func leftAlone(v secrets.Value) bool {
	// An expression covers the value if it names it, or stops above it.
	covers := func(expression string) bool {
		steps := strings.FieldsFunc(expression, func(r rune) bool { return strings.ContainsRune(`./[]"? `, r) })
		return len(steps) > 0 && (steps[0] == "spec" || (steps[0] == "data" || steps[0] == "stringData") && (len(steps) == 1 || strings.Contains(expression, v.Name)))
	}
	return slices.ContainsFunc(deployer.Update(v.Node.App.Deployer, &v.Node.Object, &v.Node.Object).Ignored, func(entry object.Value) bool {
		return slices.ContainsFunc(append(entry.Get("jsonPointers").Strings(), entry.Get("jqPathExpressions").Strings()...), covers)
	})
}

func regeneration(n *graph.Node, lost []secrets.Dependence) lint.Finding {
	first := lost[0]
	names := collect.Distinct(collect.Map(lost, func(d secrets.Dependence) string { return d.Name }))
	f := lint.Finding{
		Site:    lint.At(n, first.Path),
		Related: []lint.Related{{Site: lint.At(first.Reader, ""), Message: "It reads the value."}},
	}
	const pin = "Copy the live value into a Secret that the chart does not generate, or into its values"
	var when string
	switch {
	case first.Random == nil:
		when, f.Remedy = first.Renewal+", as a generator makes it", "Copy the live value to a secret store, and read it from there. For a new Secret, set spec.refreshPolicy: CreatedOnce."
	case upgrades(n):
		when, f.Remedy = "at each upgrade, as the chart makes it by chance and no lookup keeps it", pin+", or have the template reuse it through lookup."
	default:
		when, f.Remedy = "whenever the chart is rendered again, as that makes it by chance with no cluster for a lookup to ask", pin+"."
		if d := n.App.Definition; d != nil && d.GroupKind == kinds.Application && n.Sync().Hook == nil {
			f.Remedy += " Or list the field under the Application's ignoreDifferences, with the sync option RespectIgnoreDifferences=true."
		}
	}
	harm := "was written with the old value, and may then be unreadable for good"
	if first.Role == secrets.Password {
		harm = "keeps the first password, and then refuses the new one"
	}
	f.Message = fmt.Sprintf("%s gets a new %s %s. %s", n.ID, prose.List(names, "and"), when, sentence(first.Data()+" "+harm))
	if first.Random != nil && len(first.Random.Sought) > 0 && upgrades(n) {
		f.Message, f.Note = f.Message+fmt.Sprintf(" This assumes that the value does not come from %s, which the template looks up.", first.Random.Sought[0]), true
	}
	return f
}
