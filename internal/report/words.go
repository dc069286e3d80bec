package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/prunelint/prunelint/internal/lint"
)

// The wording that formats share. Nothing here is escaped yet.

// join puts a space between the parts that are not empty.
func join(parts ...string) string { return joinWith(" ", parts...) }

func joinWith(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// count writes "1 file" or "2 files".
func count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "x"):
		noun += "es"
	default:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// countIfAny is count, or empty for none.
func countIfAny(n int, noun string) string {
	if n == 0 {
		return ""
	}
	return count(n, noun)
}

// some names the first few of names, and counts the rest.
func some(names []string, few int) string {
	if len(names) <= few+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}

// about puts an object before a message that does not name it.
func about(o Object, message string) string {
	if strings.Contains(message, o.String()) {
		return message
	}
	return joinWith(": ", o.String(), message)
}

// headline says what happens to which object.
func (f *Finding) headline() string { return about(f.Object, f.Message) }

// text is the whole finding, for formats that have one field for it.
func (f *Finding) text() string { return join(f.headline(), f.Remedy) }

func (r Related) text() string { return about(r.Object, r.Message) }

// hasFix reports whether a fix is on offer. A note is never fixed.
func (f *Finding) hasFix() bool { return f.Fix != nil && f.NoFix == "" && f.Severity > lint.Note }

// fixStatus labels and describes the fix, or says why there is none. The text
// is empty if there is nothing to say.
func (f *Finding) fixStatus() (label, text string) {
	switch {
	case f.NoFix != "":
		return "no fix", f.NoFix
	case !f.hasFix():
		return "", ""
	case f.Fix.Risk != "":
		return "unsafe fix", f.Fix.Title + " (" + f.Fix.Risk + ")"
	}
	return "safe fix", f.Fix.Title
}

// remedy is empty where the fix's title says the same.
func (f *Finding) remedy() string {
	if f.hasFix() && f.Remedy == f.Fix.Title+"." {
		return ""
	}
	return f.Remedy
}

// tally counts a report's findings.
type tally struct {
	errors, warnings, notes int
	safe, unsafe            int
}

func (r *Report) tally() tally {
	var t tally
	for i := range r.Findings {
		f := &r.Findings[i]
		switch f.Severity {
		case lint.Error:
			t.errors++
		case lint.Warning:
			t.warnings++
		default:
			t.notes++
			continue
		}
		switch {
		case !f.hasFix():
		case f.Fix.Risk != "":
			t.unsafe++
		default:
			t.safe++
		}
	}
	return t
}

// found writes "2 errors and 1 warning", or "no errors or warnings".
func (t tally) found(opts Options) string {
	errors, warnings := countIfAny(t.errors, "error"), countIfAny(t.warnings, "warning")
	if opts.Notes && t.notes > 0 {
		return joinWith(" and ", joinWith(", ", errors, warnings), count(t.notes, "note"))
	}
	return cmp.Or(joinWith(" and ", errors, warnings), "no errors or warnings")
}

// closing returns the sentences that end a report: what was found and read,
// what was left out, and what can be fixed.
func (r *Report) closing(opts Options) []string {
	t, s := r.tally(), r.Summary
	lines := []string{fmt.Sprintf("Found %s in %s (%s, %s).", t.found(opts),
		count(s.Objects, "object"), count(s.Files, "file"), count(s.Apps, "app"))}
	if len(r.Fixed) > 0 {
		lines[0] = fmt.Sprintf("%s %s. %s", opts.fixed(), count(len(r.Fixed), "finding"), lines[0])
	}
	add := func(n int, noun, rest string) {
		if n > 0 {
			lines = append(lines, count(n, noun)+" "+rest)
		}
	}
	add(len(r.Gaps), "gap", "could not be read or rendered.")
	if !opts.Notes {
		add(t.notes, "note", "hidden: show with `--notes`.")
	}
	add(s.Ignored, "finding", "ignored.")
	add(t.safe, "safe fix", "available: apply with `prunelint fix`.")
	add(t.unsafe, "unsafe fix", "withheld: apply with `prunelint fix --unsafe`.")
	return lines
}

func (o Options) fixed() string {
	if o.DryRun {
		return "Would fix"
	}
	return "Fixed"
}

// entryList is one list of a Change under its heading.
type entryList struct {
	heading string
	entries []Entry
}

// lists returns the lists that are not empty, the most notable first.
func (c *Change) lists() []entryList {
	if c == nil {
		return nil
	}
	return slices.DeleteFunc([]entryList{
		{count(len(c.Accepted), "accepted deletion"), c.Accepted},
		{count(len(c.Unmanaged), "object") + " kept but no longer managed", c.Unmanaged},
		{count(len(c.Harmless), "harmless deletion"), c.Harmless},
	}, func(l entryList) bool { return len(l.entries) == 0 })
}

// detail is what follows the entry's object.
func (e Entry) detail() string {
	if e.App == "" {
		return e.Reason
	}
	return joinWith("; ", "app "+e.App, e.Reason)
}
