package lint

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/spell"
)

// IgnoreEntry hides a rule's findings.
type IgnoreEntry struct {
	// Rule names a rule or a pack.
	Rule RuleName
	// Matches reports whether the entry covers an object in a cluster. It is nil when
	// the entry covers every finding of the rule.
	Matches func(id object.ID, cluster string) bool
	// Path is a pattern of files, or empty for all.
	Path   string
	Reason string
	Place  object.Place
}

// hides reports whether the entry covers a finding.
func (i IgnoreEntry) hides(f *Result) bool {
	return i.Rule.Covers(*f.Rule) && (i.Matches == nil || f.Node != nil && i.Matches(f.Node.ID, f.Node.App.Cluster)) &&
		(i.Path == "" || slices.ContainsFunc(f.Files(), func(file string) bool { return MatchesPath(i.Path, file) }))
}

// Files returns those by which an ignore may cover the finding, its object's manifest first.
// A deletion is not covered by the place of its cause, which a change chooses.
func (f *Result) Files() []string {
	if f.Node == nil {
		return []string{f.Place.File}
	}
	files := []string{f.Node.Origin.File}
	if f.Rule.Pack != Change {
		for _, place := range append([]object.Place{f.Place}, f.Node.Origin.Patches...) {
			files = append(files, place.File)
		}
	}
	return files
}

// MatchesPath reports whether a valid pattern matches a file or a folder above it.
func MatchesPath(pattern, file string) bool {
	for p := file; p != "" && p != "." && p != "/"; p = path.Dir(p) {
		if doublestar.MatchUnvalidated(pattern, p) {
			return true
		}
	}
	return false
}

// Covers reports whether the name is that of rule or of its pack.
func (name RuleName) Covers(rule Rule) bool { return name == rule.Name || Pack(name) == rule.Pack }

// IgnoreAnnotation hides findings on the object that carries it.
const IgnoreAnnotation = "prunelint/ignore"

// ParseIgnore reads the value of IgnoreAnnotation: "rule[,rule]: reason". It
// does not check the names; one that is unknown matches nothing.
func ParseIgnore(text string) (names []RuleName, reason string) {
	list, reason, _ := strings.Cut(text, ":")
	return SplitNames[RuleName](list), strings.TrimSpace(reason)
}

// SplitNames splits at commas and white space.
func SplitNames[T ~string](lists ...string) []T {
	var names []T
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(lists, ","), ",", " ")) {
		names = append(names, T(name))
	}
	return names
}

// Ignores matches findings with annotations and config entries, and remembers
// which of them were of use.
type Ignores struct {
	runner Runner
	graph  *graph.Graph
	used   map[ignoreKey]bool
}

// ignoreKey is where an ignore is written, so that one in a base counts as used
// if any overlay needs it.
type ignoreKey struct {
	place object.Place
	name  RuleName
}

// NewIgnores returns those of the config and of the graph's objects.
func (r Runner) NewIgnores(g *graph.Graph) *Ignores {
	return &Ignores{r, g, map[ignoreKey]bool{}}
}

// Match reports whether some ignore covers a finding.
func (s *Ignores) Match(f *Result) (matched bool) {
	for _, name := range ignoredOn(f.Node) {
		if name.Covers(*f.Rule) {
			s.used[ignoreKey{f.Node.Origin.Place, name}], matched = true, true
		}
	}
	for _, entry := range s.runner.Ignores {
		if entry.hides(f) {
			s.used[ignoreKey{entry.Place, entry.Rule}], matched = true, true
		}
	}
	return matched
}

func ignoredOn(n *graph.Node) []RuleName {
	if n == nil {
		return nil
	}
	text := n.Annotation(IgnoreAnnotation)
	if text == "" {
		return nil
	}
	names, _ := ParseIgnore(text)
	return names
}

// unused returns the ignores that matched nothing although their rule ran.
func (s *Ignores) unused() (unused []Ignore) {
	add := func(site Site, key ignoreKey) {
		switch {
		case s.used[key]:
		case !slices.ContainsFunc(s.runner.Rules, key.name.Covers):
			nearest := spell.Nearest(string(key.name), Names(s.runner.Rules))
			unused = append(unused, Ignore{Site: site, Rule: key.name, Nearest: RuleName(nearest)})
		case s.ran(key.name):
			unused = append(unused, Ignore{Site: site, Rule: key.name})
		}
	}
	for n := range s.graph.Nodes() {
		for _, name := range ignoredOn(n) {
			add(At(n, object.AnnotationPath(IgnoreAnnotation)), ignoreKey{n.Origin.Place, name})
		}
	}
	for _, entry := range s.runner.Ignores {
		add(Site{Place: entry.Place}, ignoreKey{entry.Place, entry.Rule})
	}
	return unused
}

// ran reports whether a lack of findings shows that a rule or a pack has none.
// The change pack finds only what one change brings.
func (s *Ignores) ran(name RuleName) bool {
	return slices.ContainsFunc(s.runner.Rules, func(rule Rule) bool {
		return name.Covers(rule) && s.runner.severity(&rule) != Off && rule.Pack != Change && rule.Name != UnusedIgnore
	})
}
