package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/report"
)

// report describes what is in scope. refusal, if set, says why a finding's fix
// was tried and not made.
func (e *Engine) report(x *examined, refusal func(*found) string) *report.Report {
	r := &report.Report{
		Findings: e.describe(x, x.inScope(x.findings), refusal),
		Gaps:     locateGaps(x.sources, x.graph.Apps, x.scope),
		Summary:  x.scope.count(x.graph),
	}
	r.Summary.Ignored = len(fold(x.sources, x.inScope(x.ignored)))
	return r
}

func (x *examined) inScope(findings []*found) []*found {
	return slices.DeleteFunc(slices.Clone(findings), func(f *found) bool { return !x.scope.hasFinding(f) })
}

// folded is one finding that stands for all those with the same source.
type folded struct {
	*found
	spot spot
	apps []string
}

// fold joins the findings that apps share through a common source. The most
// severe one speaks for the rest.
func fold(src *sources, findings []*found) []folded {
	type sourceKey struct {
		rule         *lint.Rule
		spot, origin object.Place
	}
	type appKey struct {
		sourceKey
		app *graph.App
	}
	// One source can give one app several objects, as a loop in a template does.
	type foldKey struct {
		sourceKey
		nth int
	}
	var out []folded
	seen, index := map[appKey]int{}, map[foldKey]int{}
	for _, f := range findings {
		at := src.spot(f.Site)
		key := sourceKey{rule: f.rule, spot: at.Place}
		if f.Node != nil {
			key.origin = f.Node.Origin.Place
		}
		nth := seen[appKey{key, f.app()}]
		seen[appKey{key, f.app()}]++
		i, known := index[foldKey{key, nth}]
		if !known {
			i, out = len(out), append(out, folded{found: f, spot: at})
			index[foldKey{key, nth}] = i
		}
		if f.severity > out[i].severity {
			out[i].found, out[i].apps = f, nil
		}
		if f.severity == out[i].severity && f.app() != nil {
			out[i].apps = append(out[i].apps, f.app().Name)
		}
	}
	return out
}

// describe folds, locates, sorts and fingerprints findings.
func (e *Engine) describe(x *examined, findings []*found, refusal func(*found) string) []report.Finding {
	src := x.sources
	all := fold(src, findings)
	out := make([]report.Finding, len(all))
	locator, planner := src.locator(), newPlanner(x)
	for i, f := range all {
		out[i] = unlocated(f.found)
		slices.Sort(f.apps)
		out[i].Apps = slices.Compact(f.apps)
		locator.want(f.spot, &out[i].Location)
		for j, related := range f.Related {
			locator.want(src.spot(related.Site), &out[i].Related[j].Location)
		}
		if out[i].Fix == nil {
			continue
		}
		p, err := planner.plan(f.found)
		switch {
		case err != nil:
			out[i].Fix, out[i].NoFix = nil, err.Error()
		case refusal != nil && refusal(f.found) != "":
			out[i].Fix, out[i].NoFix = nil, refusal(f.found)
		default:
			out[i].Fix.Risk = p.risk
			if e.SpellFixes {
				out[i].Fix.Replacements = planner.spell(p)
			}
		}
	}
	locator.finish()
	sortFindings(out)
	fingerprint(out)
	return out
}

// unlocated describes all of a finding but its places. A note is never fixed,
// so it offers no fix.
func unlocated(f *found) report.Finding {
	out := report.Finding{Rule: f.rule.Name, Severity: f.severity, Message: f.Message, Remedy: f.Remedy, Object: identify(f.Node)}
	for _, related := range f.Related {
		out.Related = append(out.Related, report.Related{Message: related.Message, Object: identify(related.Node)})
	}
	if f.severity > lint.Note {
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

func compareLocations(a, b report.Location) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}

func sortFindings(findings []report.Finding) {
	slices.SortStableFunc(findings, func(a, b report.Finding) int {
		return cmp.Or(compareLocations(a.Location, b.Location), cmp.Compare(a.Rule, b.Rule))
	})
}

// fingerprint names each finding by its rule, file and object. Equal ones are
// told apart by their order.
func fingerprint(findings []report.Finding) {
	seen := map[string]int{}
	for i, f := range findings {
		identity := fmt.Sprintf("%s %q %q %q %q", f.Rule, f.Location.File, f.Object.Kind, f.Object.Namespace, f.Object.Name)
		sum := sha256.Sum256(fmt.Append(nil, identity, seen[identity]))
		seen[identity]++
		findings[i].Fingerprint = hex.EncodeToString(sum[:16])
	}
}

func locateGaps(src *sources, apps []*graph.App, scope *scope) []report.Gap {
	var gaps []object.Gap
	seen := map[object.Gap]bool{}
	for _, app := range apps {
		for _, gap := range app.Gaps {
			if !seen[gap] && scope.hasPlace(app, gap.Place) {
				seen[gap], gaps = true, append(gaps, gap)
			}
		}
	}
	out := make([]report.Gap, len(gaps))
	locator := src.locator()
	for i, gap := range gaps {
		out[i].Reason = gap.Reason
		locator.want(spot{Place: gap.Place}, &out[i].Location)
	}
	locator.finish()
	slices.SortFunc(out, func(a, b report.Gap) int {
		return cmp.Or(compareLocations(a.Location, b.Location), cmp.Compare(a.Reason, b.Reason))
	})
	return slices.Compact(out)
}
