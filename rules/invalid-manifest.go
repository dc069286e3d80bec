package rules

import (
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
)

var invalidManifest = lint.Rule{
	Name: "invalid-manifest", Pack: lint.Input, Severity: lint.Error,
	Check: func(p *lint.Pass) { reportFaults(p, object.InvalidManifest) },
}

// reportFaults turns the faults that loading met into findings.
func reportFaults(p *lint.Pass, kind object.FaultKind) {
	for _, app := range p.Graph.Apps {
		for _, fault := range app.Faults {
			if fault.Kind != kind {
				continue
			}
			f := lint.Finding{Site: lint.Site{Place: fault.Place}, App: app, Message: fault.Message, Remedy: fault.Remedy}
			if fault.Object != nil {
				f.Node = &graph.Node{Object: *fault.Object, App: app}
			}
			p.Report(f)
		}
	}
}
