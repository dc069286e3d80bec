// Package report writes results for people and for other tools. Every string
// in a Report may come from a stranger's manifest; each format escapes it.
package report

import "github.com/prunelint/prunelint/internal/lint"

// Report is the result of lint, fix or diff.
type Report struct {
	// Findings are in order of file, line and rule, notes included.
	Findings []Finding
	// Fixed are the findings that this run's fixes cleared.
	Fixed   []Finding
	Gaps    []Gap
	Summary Summary
}

// Summary counts what was read, and what was left out.
type Summary struct {
	Files, Objects, Apps int
	// Ignored counts findings that an ignore matched.
	Ignored int
}

// Finding is a located finding, folded over the apps that share its source.
type Finding struct {
	Rule            lint.RuleName
	Severity        lint.Severity
	Message, Remedy string
	// Fingerprint is unique in a report and does not depend on line numbers.
	Fingerprint string
	Apps        []string
	// Object is the zero value when the finding is about no object.
	Object   Object
	Location Location
	Related  []Related
	Fix      *Fix
	// NoFix is a clause that says why a fix is not offered, or was refused.
	NoFix string
}

// Object identifies an object.
type Object struct {
	APIVersion, Kind, Namespace, Name string
}

// Location is a region of a file. Lines and columns start at 1, columns count
// code points, and EndColumn is exclusive.
type Location struct {
	File                             string
	Line, Column, EndLine, EndColumn int
	// Excerpt is the text of Line, or empty where it could show a secret.
	Excerpt string
}

// Related is another place that explains a finding.
type Related struct {
	Message  string
	Object   Object
	Location Location
}

// Fix describes a fix that is on offer.
type Fix struct {
	Title string
	// Risk is a clause that says what the fix can break. A safe fix has none.
	Risk string
	// Replacements spell the fix out, if that was asked for and is possible.
	Replacements []Replacement
}

// Replacement puts Text in place of a region, which may be empty.
type Replacement struct {
	Location Location
	Text     string
}

// Gap is something that could not be read or rendered.
type Gap struct {
	Reason   string
	Location Location
}
