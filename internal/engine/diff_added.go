package engine

import (
	"path"
	"slices"

	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
)

// traits describe a finding without its line, so that it can be recognised in
// another revision.
type traits struct {
	rule lint.RuleName
	object.ID
	field object.Path
	file  string
	// message stands in for the object, where there is none.
	message string
}

// blurs each forget something that a change may alter without adding a finding.
// The closest matches are made first.
var blurs = []func(*traits){
	func(*traits) {},
	func(t *traits) { t.file = "" },
	func(t *traits) { t.Namespace, t.message = "", "" },
	func(t *traits) { t.Namespace, t.message, t.file = "", "", path.Base(t.file) },
}

// occurrence is the findings that the apps which share one source have there.
type occurrence struct {
	traits
	severity lint.Severity
	findings []*found
	matched  bool
}

// added returns the findings that are not among the known ones, or are now more severe.
func added(known, findings []*found) []*found {
	before, after := occurrences(known), occurrences(findings)
	old := map[*found]bool{}
	for _, blur := range blurs {
		blurred := func(o *occurrence) traits {
			t := o.traits
			blur(&t)
			return t
		}
		waiting := map[traits][]*occurrence{}
		for _, o := range before {
			if !o.matched {
				waiting[blurred(o)] = append(waiting[blurred(o)], o)
			}
		}
		for _, o := range after {
			list := waiting[blurred(o)]
			if o.matched || len(list) == 0 {
				continue
			}
			o.matched, list[0].matched, waiting[blurred(o)] = true, true, list[1:]
			for _, f := range o.findings {
				old[f] = f.severity <= list[0].severity
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f *found) bool { return old[f] })
}

func occurrences(findings []*found) (list []*occurrence) {
	type key struct {
		rule   *lint.Rule
		source object.Place
		path   object.Path
		name   string
	}
	index := map[key]*occurrence{}
	for _, f := range findings {
		t := traits{rule: f.rule.Name, field: withoutIndexes(f.Path), file: f.Place.File, message: f.Message}
		k := key{f.rule, f.Place, f.Path, f.Message}
		if n := f.Node; n != nil {
			t.ID, t.file, t.message = n.ID, n.Origin.File, ""
			k.source, k.name = n.Origin.Place, n.Name
		}
		o := index[k]
		if o == nil {
			o = &occurrence{traits: t}
			index[k], list = o, append(list, o)
		}
		o.severity, o.findings = max(o.severity, f.severity), append(o.findings, f)
	}
	return list
}

// withoutIndexes keeps the keys of a path, since a list's items can shift.
func withoutIndexes(p object.Path) (keys object.Path) {
	for _, step := range p.Steps() {
		if !step.IsIndex {
			keys = keys.Key(step.Key)
		}
	}
	return keys
}
