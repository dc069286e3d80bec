package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/prose"
)

// tally counts a report's findings.
type tally struct {
	of           map[lint.Severity]int
	safe, unsafe int
}

func (r *Report) tally() tally {
	t := tally{of: map[lint.Severity]int{}}
	for _, f := range r.Findings {
		t.of[f.Severity]++
		if f.hasFix() && f.Fix.Risk == "" {
			t.safe++
		} else if f.hasFix() {
			t.unsafe++
		}
	}
	return t
}

// found writes "2 errors and 1 warning", or is empty.
func (t tally) found(opts Options) string {
	errors, warnings := countIfAny(t.of[lint.Error], "error"), countIfAny(t.of[lint.Warning], "warning")
	if opts.Notes && t.of[lint.Note] > 0 {
		return prose.Join(" and ", prose.Join(", ", errors, warnings), count(t.of[lint.Note], "note"))
	}
	return prose.Join(" and ", errors, warnings)
}

// partial reports whether something that bears on the answer was not seen.
func (r *Report) partial() bool {
	if r.Change != nil {
		return len(r.Gaps)+len(r.Change.Unknown) > 0
	}
	return len(r.Gaps)+r.Unread > 0
}

// verdict sums a report up as a heading, and as the start of a sentence. It
// gives the all-clear only if everything was seen.
func (r *Report) verdict(opts Options) (heading, opening string) {
	found := r.tally().found(opts)
	switch {
	case !r.partial():
		found = cmp.Or(found, "no errors or warnings")
		return found, "Found " + found
	case found == "":
		return "checked only in part", "Checked only in part: nothing to report"
	}
	return found + "; checked only in part", "Found " + found
}

// closing returns the sentences that end a report: what was compared, found and
// read, what was left out, and what can be fixed.
func (r *Report) closing(opts Options) []string {
	t, s := r.tally(), r.Summary
	_, opening := r.verdict(opts)
	lines := []string{fmt.Sprintf("%s in %s (%s, %s).", opening,
		count(s.Objects, "object"), count(s.Files, "file"), count(s.Apps, "app"))}
	if s.Objects == 0 && r.Change == nil && len(r.Findings) == 0 && !r.partial() {
		lines[0] = "Nothing was checked: the input holds no manifest, or only patches and files that are excluded or not deployed."
	}
	if len(r.Fixed) > 0 {
		lines[0] = fmt.Sprintf("%s %s. %s", opts.fixed(), count(len(r.Fixed), "finding"), lines[0])
	}
	if c := r.Change; c != nil {
		lines = slices.Insert(lines, 0, join("Compared with "+c.Base+".", join(c.Notices...)))
	}
	add := func(n int, noun, rest string) {
		if n > 0 {
			lines = append(lines, count(n, noun)+" "+rest)
		}
	}
	if len(s.Inferred) > 0 {
		lines = append(lines, "Where no deployer is named, "+prose.Join(" or ", s.Inferred...)+" is assumed: set it with `--deployer`.")
	}
	lines = append(lines, answers(r.Sources)...)
	add(len(r.listedGaps(opts)), "gap", "not checked.")
	if r.Change != nil {
		add(len(r.Change.Unknown), "deletion", "could not be checked.")
	} else if t.of[lint.Error]+t.of[lint.Warning] == 0 {
		add(r.Unread, "file", "failed to parse or render: list with `prunelint apps`.")
	}
	if !opts.Notes {
		add(t.of[lint.Note], "note", "hidden: show with `--notes`.")
	}
	add(s.Ignored, "finding", "ignored.")
	add(t.safe, "safe fix", "available: apply with `prunelint fix`.")
	add(t.unsafe, "unsafe fix", "withheld: apply with `prunelint fix --unsafe`.")
	if len(r.byRule()) > 0 {
		lines = append(lines, t.nextStep())
	}
	return lines
}

// byRule returns lint's warnings and errors by rule, the worst and commonest first,
// if there are too many to take in at once.
func (r *Report) byRule() [][]*Finding {
	shown := r.shown(Options{})
	if r.Change != nil || len(shown) <= listed {
		return nil
	}
	groups := collect.GroupBy(shown, func(f *Finding) foldKey { return foldKey{rule: f.Rule, severity: f.Severity} })
	slices.SortStableFunc(groups, func(a, b []*Finding) int {
		return cmp.Or(cmp.Compare(b[0].Severity, a[0].Severity), cmp.Compare(len(b), len(a)))
	})
	return groups
}

func (t tally) nextStep() string {
	var steps []string
	if t.of[lint.Error] > 0 {
		steps = append(steps, "correct the errors")
	}
	if t.safe > 0 {
		steps = append(steps, "review `prunelint fix --diff`")
	}
	return "Next: " + prose.Join(", then ", strings.Join(steps, ", "), "accept what is left with `prunelint lint --add-ignores`") + "."
}

func (o Options) fixed() string {
	if o.DryRun {
		return "Would fix"
	}
	return "Fixed"
}

// detail is what follows the entry's object.
func (e Entry) detail() string {
	var app, cluster string
	if e.App != "" {
		app = "app " + e.App
	}
	if e.Cluster != "" && e.Cluster != e.App {
		cluster = "cluster " + e.Cluster
	}
	return prose.Join("; ", prose.Join(", ", app, cluster), e.Reason)
}

func (e Entry) String() string {
	if detail := e.detail(); detail != "" {
		return e.Object.String() + " (" + detail + ")"
	}
	return e.Object.String()
}

func (c *Change) notices() []string {
	if c == nil {
		return nil
	}
	return c.Notices
}

// unchecked returns the gaps and the deletions of unknown effect, for formats
// that have no place for the lists of a change.
func (r *Report) unchecked() []Gap {
	gaps := slices.Clip(r.Gaps)
	if r.Change != nil {
		for _, e := range r.Change.Unknown {
			gaps = append(gaps, Gap{Reason: "what goes with the deleted " + e.String()})
		}
	}
	return gaps
}
