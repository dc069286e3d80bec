package engine

import (
	"slices"
	"sync"

	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/lint"
)

// found is a finding with its rule and its final severity.
type found struct {
	lint.Finding
	rule     *lint.Rule
	severity lint.Severity
}

// app returns the finding's app, or nil if it has none.
func (f *found) app() *graph.App {
	if f.Node != nil {
		return f.Node.App
	}
	return f.App
}

// check runs the enabled rules on the pass, and sets apart what is ignored.
func (e *Engine) check(pass lint.Pass) (findings, ignored []*found) {
	pass.Settings = e.Config.Settings()
	byRule := make([][]*found, len(e.Rules))
	var running sync.WaitGroup
	for i, rule := range e.Rules {
		if rule.Name != lint.UnusedIgnore {
			running.Go(func() { byRule[i] = e.run(&e.Rules[i], pass) })
		}
	}
	running.Wait()

	ignores := e.newIgnores(pass.Graph)
	sift := func(all []*found) {
		for _, f := range all {
			if ignores.match(f) {
				ignored = append(ignored, f)
			} else {
				findings = append(findings, f)
			}
		}
	}
	sift(slices.Concat(byRule...))
	if i := slices.IndexFunc(e.Rules, func(r lint.Rule) bool { return r.Name == lint.UnusedIgnore }); i >= 0 {
		pass.UnusedIgnores = ignores.unused()
		sift(e.run(&e.Rules[i], pass))
	}
	return findings, ignored
}

func (e *Engine) run(rule *lint.Rule, pass lint.Pass) (findings []*found) {
	severity := e.severity(rule)
	if severity == lint.Off {
		return nil
	}
	pass.Report = func(finding lint.Finding) {
		f := &found{finding, rule, severity}
		if finding.Unsure {
			f.severity = min(severity, lint.Warning)
		}
		if finding.Note {
			f.severity = lint.Note
		}
		findings = append(findings, f)
	}
	rule.Check(&pass)
	return findings
}

func (e *Engine) severity(rule *lint.Rule) lint.Severity {
	if severity, set := e.Config.Rules[rule.Name]; set {
		return severity
	}
	return rule.Severity
}
