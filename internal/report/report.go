// Package report writes results for people and for other tools. Every string
// in a Report may come from a stranger's manifest; each format escapes it.
package report

import (
	"fmt"

	"github.com/prunelint/prunelint/internal/change"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/prose"
)

// Report is the result of lint, fix or diff.
type Report struct {
	// Findings are in order of file, line and rule, notes included.
	Findings []Finding
	// Fixed are the findings that this run's fixes cleared.
	Fixed   []Finding
	Gaps    []Gap
	Summary Summary
	// Unread counts the files that a mistake kept from being read or rendered.
	// Each has a finding too, unless that is ignored or switched off.
	Unread int
	// Sources are the remote sources whose answer can change.
	Sources []Source
	// Change is set by diff alone.
	Change *Change
}

// Change lists what a change removes without earning a finding.
type Change struct {
	// Base names the revision that the change starts from.
	Base string
	// Notices are sentences on how the comparison was made.
	Notices []string
	// Harmless objects are deleted, and are known to hold no data.
	Harmless []Entry
	// Unknown objects are deleted, and are not known to be harmless.
	Unknown []Entry
	// Unmanaged objects stay in the cluster, and no app manages them any more.
	Unmanaged []Entry
	// Accepted objects are deleted by leave of --allow or a commit trailer.
	Accepted []Entry
	// Uninstalls has the cluster of each release that is uninstalled.
	Uninstalls []string
	// Unchecked has each of the report's gaps once for each of its clusters, in no order.
	Unchecked []Unchecked
}

// Unchecked is a gap in one cluster.
type Unchecked struct {
	Reason, Cluster string
	// Told is set if a finding of the same deletion, unless that is hidden, says as much.
	Told bool
}

// Entry is one object in a list of a Change.
type Entry struct {
	Object Object `json:"object"`
	App    string `json:"app"`
	// Cluster is empty if nothing names the app's cluster.
	Cluster string `json:"cluster"`
	// Reason is a clause that says why the object is in the list. It may be empty.
	Reason string `json:"reason"`
	// Effect is set if deleting the object does harm although it holds no data.
	Effect change.Harm `json:"effect,omitempty"`
}

// Summary counts what was read, and what was left out.
type Summary struct {
	Files   int `json:"files"`
	Objects int `json:"objects"`
	Apps    int `json:"apps"`
	// Ignored counts findings that an ignore matched.
	Ignored int `json:"-"`
	// Inferred are the deployers that apps which nothing claims are taken to have: one for each repository at most.
	Inferred []string `json:"inferredDeployers,omitempty"`
}

// Finding is a located finding, folded over the apps that share its source.
type Finding struct {
	Rule            lint.RuleName
	Severity        lint.Severity
	Message, Remedy string
	Identity        lint.Identity
	// Fingerprint is unique in a report, and follows from Identity.
	Fingerprint string
	// Apps have the finding, and Clusters are those of theirs that have a name.
	Apps, Clusters []string
	// Object is the zero value when the finding is about no object.
	Object   Object
	Location Location
	// From is the zero value unless the object comes from outside the work tree's text.
	From    From
	Related []Related
	Fix     *Fix
	// NoFix is a clause that says why a fix is not offered, or was refused.
	NoFix string
	// Toll is set in the change pack, and Deletion where a selector can accept the finding.
	Toll     change.Toll
	Deletion *change.Remedy
}

// From says which file of someone else's source gives an object.
type From struct {
	// Source is a phrase such as "chart store 1.0.0".
	Source string `json:"source"`
	// File is empty if the source is that one file.
	File string `json:"file"`
}

// String writes "FILE in SOURCE".
func (f From) String() string { return prose.Join(" in ", f.File, f.Source) }

// Object identifies an object.
type Object struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace"`
	Name       string `json:"name"`
}

// String writes the object as messages do: Kind namespace/name.
func (o Object) String() string {
	if o.Namespace == "" {
		return join(o.Kind, o.Name)
	}
	return o.Kind + " " + o.Namespace + "/" + o.Name
}

// Location is a region of a file. Lines and columns start at 1, columns count
// code points, and EndColumn is exclusive. It has all four bounds, or is the zero value.
type Location struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
	// Excerpt is the text of Line, or empty where it could show a secret.
	Excerpt string `json:"-"`
}

// StartOf stands for a whole file.
func StartOf(file string) Location {
	return Location{File: file, Line: 1, Column: 1, EndLine: 1, EndColumn: 1}
}

// String writes file:line:column, or nothing for no place.
func (l Location) String() string {
	if l.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d:%d", l.File, l.Line, l.Column)
}

// Related is another place that explains a finding.
type Related struct {
	Message  string   `json:"message"`
	Object   Object   `json:"object,omitzero"`
	Location Location `json:"location"`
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
	Reason   string   `json:"reason"`
	Location Location `json:"location"`
}
