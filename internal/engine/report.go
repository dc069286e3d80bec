package engine

import (
	"cmp"
	"slices"
	"sync"

	"github.com/prunelint/prunelint/internal/check"
	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/fix"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/locate"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/report"
)

// report describes what is in scope. refusal, if set, says why a finding's fix
// was tried and not made.
func (e *Engine) report(x *check.State, refusal func(*lint.Result) string) *report.Report {
	r := e.reportFindings(x, refusal)
	r.Gaps, r.Sources = locateGaps(x.Texts, x.Gaps()), e.sources(x.Graph, x.Texts, x.Scope)
	return r
}

// reportFindings leaves out the gaps and the sources, of which a diff has its own.
func (e *Engine) reportFindings(x *check.State, refusal func(*lint.Result) string) *report.Report {
	r := &report.Report{Findings: e.describe(x, x.InScope(x.Findings), refusal), Summary: x.Scope.Count(x.Graph), Unread: x.Unread()}
	r.Summary.Ignored = len(fold(x.Texts, x.InScope(x.Ignored)))
	return r
}

// describe folds, locates, sorts and fingerprints findings.
func (e *Engine) describe(x *check.State, findings []*lint.Result, refusal func(*lint.Result) string) []report.Finding {
	src := x.Texts
	all := fold(src, findings)
	out := make([]report.Finding, len(all))
	locator := src.Locator()
	for i, f := range all {
		out[i] = unlocated(f.Result)
		out[i].Identity = f.identity
		if e.CountsNotes && f.Severity == lint.Note {
			continue
		}
		out[i].Apps, out[i].Clusters = f.deployments()
		others := f.otherObjects()
		for _, n := range others {
			out[i].Related = append(out[i].Related, report.Related{Message: "The same manifest gives it in app " + n.App.Name + ".", Object: identify(n)})
		}
		renamed := f.Node
		if f.Rule.Pack == lint.Change { // whose objects are those of the base
			renamed = nil
		}
		locator.WantFinding(f.spot, &out[i], renamed)
		for j, related := range f.Related {
			locator.Want(src.Spot(related.Site), &out[i].Related[j].Location)
		}
		for j := range others {
			locator.Want(f.spot, &out[i].Related[len(f.Related)+j].Location)
		}
	}
	var locating sync.WaitGroup
	locating.Go(locator.Finish)
	planner := fix.NewPlanner(x)
	for i, f := range all {
		if out[i].Fix == nil {
			continue
		}
		title, risk, err := planner.Offer(f.Result)
		switch {
		case err != nil:
			out[i].Fix, out[i].NoFix = nil, err.Error()
		case refusal != nil && refusal(f.Result) != "":
			out[i].Fix, out[i].NoFix = nil, refusal(f.Result)
		default:
			out[i].Fix.Title, out[i].Fix.Risk = title, risk
			if e.Replacements {
				out[i].Fix.Replacements = planner.Replacements(f.Result)
			}
		}
	}
	locating.Wait()
	sortFindings(out)
	fingerprint(out)
	return out
}

// unlocated describes all of a finding but its places. A note is never fixed,
// so it offers no fix.
func unlocated(f *lint.Result) report.Finding {
	out := report.Finding{Rule: f.Rule.Name, Severity: f.Severity, Message: f.Message, Remedy: f.Remedy, Object: identify(f.Node), From: from(f.Node)}
	out.Toll, out.Deletion = f.Toll, f.Deletion
	for _, related := range f.Related {
		out.Related = append(out.Related, report.Related{Message: related.Message, Object: identify(related.Node)})
	}
	if f.Severity > lint.Note {
		out.NoFix = f.NoFix
		if f.Fix != nil {
			out.Fix = &report.Fix{Title: f.Fix.Title, Risk: f.Fix.Risk}
		}
	}
	return out
}

func identify(n *graph.Node) report.Object {
	if n == nil {
		return report.Object{}
	}
	return report.Object{APIVersion: n.APIVersion(), Kind: n.Kind, Namespace: n.Namespace, Name: n.Name}
}

// from names the chart or remote source that gives an object, which may be nil.
func from(n *graph.Node) report.From {
	if n == nil {
		return report.From{}
	}
	if archive := n.Origin.Archive; archive != nil {
		return report.From{Source: "chart " + archive.String(), File: n.Origin.Template}
	}
	if remote, ok := n.Remote(); ok {
		return report.From{Source: remote.Ref.String(), File: cmp.Or(n.Origin.Template, n.Origin.RemoteFile)}
	}
	if n.FromForeignChart() {
		return report.From{Source: "the pinned revision", File: n.Origin.Template}
	}
	return report.From{}
}

func compareLocations(a, b report.Location) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}

func sortFindings(findings []report.Finding) {
	slices.SortStableFunc(findings, func(a, b report.Finding) int {
		return cmp.Or(compareLocations(a.Location, b.Location), cmp.Compare(a.Rule, b.Rule))
	})
}

// fingerprint makes each finding's identity unique in the report. Namesakes in
// one file are told apart by their namespaces, and then by their order.
func fingerprint(findings []report.Finding) {
	namespace, namesakes := map[lint.Identity]string{}, map[lint.Identity]bool{}
	for _, f := range findings {
		if other, known := namespace[f.Identity]; known && other != f.Object.Namespace {
			namesakes[f.Identity] = true
		}
		namespace[f.Identity] = f.Object.Namespace
	}
	seen := map[lint.Identity]int{}
	for i, f := range findings {
		id := f.Identity
		if namesakes[id] {
			id.Object.Namespace = f.Object.Namespace
		}
		findings[i].Fingerprint = id.Fingerprint(seen[id])
		seen[id]++
	}
}

// locateGaps returns each gap once, in order of location.
func locateGaps(src *locate.Texts, gaps []object.Gap) []report.Gap {
	locator := src.Locator()
	out := wantGaps(locator, collect.DistinctBy(gaps, func(gap object.Gap) object.Gap {
		return object.Gap{Reason: gap.Reason, Place: src.FollowLinks(gap.Place)}
	}))
	locator.Finish()
	slices.SortFunc(out, func(a, b report.Gap) int {
		return cmp.Or(compareLocations(a.Location, b.Location), cmp.Compare(a.Reason, b.Reason))
	})
	return slices.Compact(out)
}

// wantGaps returns the gaps, which have their locations once the locator finishes.
func wantGaps(locator *locate.Locator, gaps []object.Gap) []report.Gap {
	out := make([]report.Gap, len(gaps))
	for i, gap := range gaps {
		out[i].Reason = gap.Reason
		locator.Want(locate.Spot{Place: gap.Place}, &out[i].Location)
	}
	return out
}
