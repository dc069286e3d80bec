package rules

import (
	"fmt"
	"slices"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/prose"
	"github.com/prunelint/prunelint/internal/secrets"
)

var sharedObject = lint.Rule{
	Name: "shared-object", Pack: lint.Teardown, Severity: lint.Warning,
	Check: func(p *lint.Pass) {
		for _, cluster := range p.Graph.Clusters {
			for _, copies := range sharedIn(cluster) {
				p.Report(describeSharing(p.Graph, copies))
			}
			for _, r := range secrets.Rivalries(cluster, func(n *graph.Node) bool { return !n.InSnapshot() && managed(n) }) {
				p.Report(describeRivalry(r))
			}
		}
	},
}

// sharedIn returns, for each object that several apps manage, one copy from each.
func sharedIn(c *graph.Cluster) [][]*graph.Node {
	var nodes []*graph.Node
	for n := range c.Nodes() {
		if n.App.DiscoveredBy == graph.Declared && len(c.Find(n.ID)) > 1 && managed(n) &&
			(n.Namespace != "" || c.Graph().Kind(n.GroupKind).Scope != kinds.Namespaced) {
			nodes = append(nodes, n)
		}
	}
	var shared [][]*graph.Node
	for _, copies := range collect.GroupBy(nodes, func(n *graph.Node) object.ID { return n.ID }) {
		if copies = slices.CompactFunc(copies, func(a, b *graph.Node) bool { return a.App == b.App }); len(copies) > 1 {
			shared = append(shared, copies)
		}
	}
	return shared
}

func describeRivalry(r secrets.Rivalry) lint.Finding {
	f := lint.Finding{
		Site: lint.At(r.Node, r.Path), Related: related([]*graph.Node{r.Rival}, "It writes the Secret too."),
		Message: fmt.Sprintf("%s writes Secret %s, and so does %s %s. One overwrites the other, or never gets to write.", r.Node.ID, r.Secret.Name, r.Rival.Kind, r.Rival.Name),
		Remedy:  "Give the Secret one writer",
	}
	if r.Rival.GroupKind == kinds.Secret {
		f.Message = fmt.Sprintf("%s writes Secret %s, which is also declared. If it takes that over, the keys that were declared or added at run time can be lost.", r.Node.ID, r.Secret.Name)
	}
	if r.Sharing != "" && (r.Rival.GroupKind == kinds.Secret || r.Rival.Kind == r.Node.Kind) {
		f.Remedy += ", or " + r.Sharing
	}
	f.Remedy += "."
	return f
}

func describeSharing(g *graph.Graph, copies []*graph.Node) lint.Finding {
	n := copies[1]
	f := lint.Finding{Site: lint.At(n, ""), Remedy: "Deploy a keep annotation on it first, and then leave it in one app."}
	names := collect.Map(copies, func(c *graph.Node) string { return c.App.Name })
	for _, c := range copies[:min(len(copies), maxRelated)] {
		if c != n {
			f.Related = append(f.Related, lint.Related{Site: lint.At(c, ""), Message: "App " + c.App.Name + " manages it too."})
		}
	}
	deleted := slices.ContainsFunc(copies, func(c *graph.Node) bool {
		return g.Judge(c, deployer.Prune).Deletes() || g.Judge(c, deployer.Teardown).Deletes()
	})
	writers := slices.DeleteFunc(slices.Clone(copies), func(c *graph.Node) bool { return c.Sync().CreateOnly })
	harm := "When one of them drops it or is deleted, it can go from under the rest."
	switch {
	case deleted:
	case slices.ContainsFunc(writers, func(c *graph.Node) bool { return !c.Body.Equal(writers[0].Body) }):
		harm, f.Remedy = "They declare it differently, so each sync undoes the last.", "Leave it in one app."
	default:
		harm, f.Remedy, f.Note = "None of them deletes it, but each claims it as its own.", "Leave it in one app.", true
	}
	f.Message = fmt.Sprintf("%s is managed by the apps %s in one cluster. %s", n.ID, prose.Few(names, maxRelated), harm)
	if guess := unsureCluster(copies); guess != "" {
		f.Message, f.Note = f.Message+" This assumes that there is "+guess+".", true
	}
	return f
}

// unsureCluster returns a guessed cluster without which no two of the copies meet, if there is one.
func unsureCluster(copies []*graph.Node) (guess string) {
	type premise struct {
		cluster string
		set     *graph.App
	}
	seen := map[premise]bool{}
	for _, c := range copies {
		p := premise{cluster: c.App.GuessedCluster}
		if p.cluster != "" && c.App.Definition != nil {
			p.set = c.App.Definition.App
		}
		if seen[p] {
			return ""
		}
		seen[p], guess = true, max(guess, p.cluster)
	}
	return guess
}
