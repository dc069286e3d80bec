package rules

import (
	"fmt"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
)

var duplicateObject = lint.Rule{
	Name: "duplicate-object", Pack: lint.Teardown, Severity: lint.Error,
	Check: func(p *lint.Pass) {
		for _, app := range p.Graph.Apps {
			if app.DiscoveredBy == graph.Loose { // whose files may be alternatives to one another
				for _, nodes := range collect.GroupBy(app.Nodes, func(n *graph.Node) string { return n.Origin.File }) {
					checkDuplicates(p, nodes)
				}
			} else if app.DiscoveredBy != graph.Snapshot {
				checkDuplicates(p, app.Nodes)
			}
		}
	},
}

func checkDuplicates(p *lint.Pass, nodes []*graph.Node) {
	first, included := make(map[object.ID]*graph.Node, len(nodes)), map[object.ID]bool{}
	for _, n := range nodes {
		earlier := first[n.ID]
		switch {
		case earlier == nil || !managed(earlier):
			first[n.ID] = n
		case !managed(n):
		case n.Origin.Place == earlier.Origin.Place && n.Origin.Form == object.Written && n.Origin.Kustomization != "":
			if !included[n.ID] {
				p.Report(lint.Finding{
					Site:    lint.At(n, ""),
					Message: fmt.Sprintf("%s is included more than once in one app. The deployer refuses the app, or one copy silently replaces the others.", n.ID),
					Remedy:  "List its file, or the folder that holds it, only once among the app's kustomizations.",
				})
			}
			included[n.ID] = true
		default:
			p.Report(lint.Finding{
				Site:    lint.At(n, ""),
				Message: fmt.Sprintf("%s is declared twice in one app. The deployer refuses the app, or one declaration silently replaces the other.", n.ID),
				Remedy:  "Rename one of the two, or remove it.",
				Related: related([]*graph.Node{earlier}, "It is first declared here."),
			})
		}
	}
}

// managed reports whether n is a known object that its deployer keeps up to
// date. Hooks of one name take turns, and crds/ only fills in what is missing.
func managed(n *graph.Node) bool {
	s := n.Sync()
	return n.Name != "" && !n.FreshName && !n.Unknown(n.Name) && !n.Unknown(n.Namespace) && !s.Skipped && s.Hook == nil && !n.Origin.InstallOnly
}
