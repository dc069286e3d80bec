// Package lint defines rules and their findings, and runs them. A rule is a plain
// value: it sees objects and paths, and knows nothing of files, ignores or formats.
package lint

import (
	"github.com/prunelint/prunelint/internal/change"
	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/graph"
)

// RuleName is a rule as flags, config and reports spell it.
type RuleName string

// Pack is a group of rules that are switched together.
type Pack string

// The packs.
const (
	Input    Pack = "input"
	Owners   Pack = "owners"
	Keep     Pack = "keep"
	Jobs     Pack = "jobs"
	Teardown Pack = "teardown"
	Change   Pack = "change"
)

// Rule is one check.
type Rule struct {
	Name     RuleName
	Pack     Pack
	Severity Severity
	// Summary is one sentence, and Page the rule's Markdown page.
	Summary, Page string
	// Check reports on a pass. Rules run concurrently, so it changes nothing.
	Check func(*Pass)
}

// Names returns the rules' names.
func Names(rules []Rule) []string {
	return collect.Map(rules, func(rule Rule) string { return string(rule.Name) })
}

// NamesWithPacks returns the names of the packs, and then those of the rules.
func NamesWithPacks(rules []Rule) []string {
	packs := collect.Map(rules, func(rule Rule) string { return string(rule.Pack) })
	return append(collect.Distinct(packs), Names(rules)...)
}

// Settings are the user's choices that rules read.
type Settings struct {
	// AllCustomResources makes every unmarked custom resource a warning.
	AllCustomResources bool
	// TTL is the number of seconds that a fix gives a Job, and TTLChosen says
	// that it is not the default.
	TTL       int32
	TTLChosen bool
}

// Pass is one run of one rule.
type Pass struct {
	Graph    *graph.Graph
	Settings Settings
	// Change is what leads to Graph from the base. It is empty outside diff.
	Change change.Change
	// UnusedIgnores are the ignores that matched no finding of another rule.
	// They are known only to the rule that runs last, unused-ignore.
	UnusedIgnores []Ignore
	Report        func(Finding)
}

// UnusedIgnore is the name of the rule that reads Pass.UnusedIgnores.
const UnusedIgnore RuleName = "unused-ignore"

// Ignore is one rule named by an ignore annotation or a config entry.
type Ignore struct {
	Site
	Rule RuleName
	// Nearest is set when Rule is no rule's name, to the name that is most like it.
	Nearest RuleName
}
