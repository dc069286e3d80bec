package helm

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/templatefile"
)

// maxSettings bounds the values that are tried for one target.
const maxSettings = 8

var (
	// fieldChain matches .Values.crds.keep, or the .retain of $claim.retain.
	fieldChain = regexp.MustCompile(`(?:\.\w+)+`)
	condition  = regexp.MustCompile(`\{\{-?\s*(?:if|else if|with)\b`)
)

// search ranks the values of the chart, or subchart, that has a goal's template.
type search struct {
	*Goal
	// key is the goal's field, and parent the map that holds it.
	key, parent string
	// about describes its object, in lower case.
	about string
	// chains are the fields that the actions of the goal's template read, and fields their parts.
	chains, fields map[string]bool
	schema         []byte
	// others are the chart's templates that give no object of the goal's kind.
	others []string
	// switches are the names of what templates read where they write the key.
	switches map[string]bool
	scores   map[object.Edit]int
}

// candidates returns edits to the release's values that may reach a target, the
// likeliest first. Only a render can tell whether one does.
func (r *rendering) candidates(target Target) (settings []object.Edit) {
	goal := r.Release.Goal
	own, steps := r.templates[target.Template], goal.Edit.Path.Steps()
	if own == nil || len(steps) < 2 {
		return nil
	}
	s := search{
		Goal: goal, key: steps[len(steps)-1].Key, parent: steps[len(steps)-2].Key, chains: map[string]bool{}, fields: map[string]bool{},
		about:    strings.ToLower(goal.Kind.Kind + " " + target.Name + " " + path.Base(target.Template)),
		switches: map[string]bool{}, scores: map[object.Edit]int{},
	}
	owner, root := chartOf(r.root, target.Template, "")
	s.schema = owner.Schema
	for name, t := range r.templates {
		if strings.HasPrefix(name, owner.ChartFullPath()+"/") {
			s.findSwitches(t.text)
			if path.Ext(name) == ".yaml" && name != target.Template && !strings.Contains(t.text, goal.Kind.Kind) && strings.Contains(t.text, "kind:") {
				s.others = append(s.others, t.text)
			}
		}
	}
	all, given := r.merged, r.values
	for _, step := range root.Steps() {
		all, _ = all[step.Key].(map[string]any)
		given, _ = given[step.Key].(map[string]any)
	}
	s.findChains(own.text)
	// A template may read a value that has no default.
	for chain := range s.chains {
		if keys, ok := strings.CutPrefix(chain, ".Values."); ok {
			s.consider(strings.Split(keys, "."), nil, all)
		}
	}
	s.walk(nil, all, given, all)

	settings = slices.SortedFunc(maps.Keys(s.scores), func(a, b object.Edit) int {
		return cmp.Or(cmp.Compare(s.scores[b], s.scores[a]), cmp.Compare(len(a.Path), len(b.Path)), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Value.Type(), b.Value.Type()))
	})
	settings = settings[:min(len(settings), maxSettings)]
	for i := range settings {
		settings[i].Path = root + settings[i].Path
	}
	return settings
}

// chartOf returns the innermost chart that has a template, and the path of its values.
func chartOf(c *chart.Chart, template string, at object.Path) (*chart.Chart, object.Path) {
	for _, sub := range c.Dependencies() {
		if strings.HasPrefix(template, sub.ChartFullPath()+"/") {
			return chartOf(sub, template, at.Key(sub.Name()))
		}
	}
	return c, at
}

func (s *search) findChains(template string) {
	found, _ := templatefile.ScanActions(template)
	for _, a := range found {
		for _, chain := range fieldChain.FindAllString(a.Code, -1) {
			s.chains[chain] = true
			for field := range strings.SplitSeq(chain, ".") {
				s.fields[field] = true
			}
		}
	}
}

// findSwitches notes what is read on a line that has the key, or tested just above it.
func (s *search) findSwitches(template string) {
	const above = 3
	if !strings.Contains(template, s.key) {
		return
	}
	lines := strings.Split(template, "\n")
	for i, line := range lines {
		_, rest, writes := strings.Cut(line, s.key)
		if !writes {
			continue
		}
		tests := collect.Filter(lines[max(0, i-above):i+1], condition.MatchString)
		for _, chain := range fieldChain.FindAllString(strings.Join(append(tests, rest), " "), -1) {
			s.switches[path.Ext(chain)[1:]] = true
		}
	}
}

// walk considers each value below keys. A map that the release gives may be one of
// many that a template loops over, so it may also take a switch that it lacks.
func (s *search) walk(keys []string, values, given, all map[string]any) {
	for key, value := range values {
		below := append(slices.Clip(keys), key)
		s.consider(below, value, nil)
		if inner, ok := value.(map[string]any); ok {
			innerGiven, _ := given[key].(map[string]any)
			s.walk(below, inner, innerGiven, all)
		}
	}
	if given != nil && len(keys) > 0 {
		for name := range s.switches {
			s.consider(append(slices.Clip(keys), name), nil, all)
		}
	}
}

// consider scores the ways to set one value. With unlessIn, it is one that those values lack.
func (s *search) consider(keys []string, value any, unlessIn map[string]any) {
	name, at, score := keys[len(keys)-1], object.At(keys...), s.likeness(keys)
	if unlessIn != nil {
		_, has, _ := unstructured.NestedFieldNoCopy(unlessIn, keys...) // it fails below what is no map
		// Helm checks a schema, which prunelint does not, and that may forbid other keys.
		if has || score == 0 || len(s.schema) > 0 && !bytes.Contains(s.schema, []byte(`"`+name+`"`)) {
			return
		}
	}
	_, isMap := value.(map[string]any)
	_, isText := value.(string)
	switch {
	case strings.HasSuffix(strings.ToLower(name), strings.ToLower(s.parent)) && s.parent != "":
		if (isMap || value == nil) && s.mayReachAlone(keys) {
			s.scores[object.Set(at.Key(s.key), s.Edit.Value)] = score
		}
	case (s.switches[name] || name == s.key) && (score > 0 || len(keys) == 1):
		const bonus = 3 // a switch is the chart's own way, and reads best
		if value == false || value == nil {
			s.scores[object.Set(at, object.Bool(true))] = score + bonus
		}
		if isText || value == nil || name == s.key && !isMap {
			s.scores[object.Set(at, s.Edit.Value)] = score + bonus
		}
	}
}

// mayReachAlone spares the renders of maps that will not reach the goal's object, or
// will reach other kinds too, as one at the top that other templates read does.
func (s *search) mayReachAlone(keys []string) bool {
	read := ".Values." + strings.Join(keys, ".")
	if len(keys) == 1 && slices.ContainsFunc(s.others, func(text string) bool { return strings.Contains(text, read) }) {
		return false
	}
	return s.reads(keys) || strings.EqualFold(keys[len(keys)-1], s.parent) && slices.ContainsFunc(keys[:len(keys)-1], s.resembles)
}

// reads reports whether the goal's template names a value in full.
func (s *search) reads(keys []string) bool { return s.chains[".Values."+strings.Join(keys, ".")] }

// resembles reports whether a key may stand for the goal's object, as "persistence" does for a claim.
func (s *search) resembles(key string) bool {
	const stem = 6
	return strings.Contains(s.about, strings.ToLower(key[:min(len(key), stem)]))
}

// likeness says how much a value's path has to do with the goal's object.
func (s *search) likeness(keys []string) (score int) {
	if s.reads(keys) {
		score += 8
	}
	for _, key := range keys[:len(keys)-1] {
		if s.resembles(key) {
			score += 2
		} else if s.fields[key] {
			score++
		}
	}
	return score
}
