package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"

	"github.com/prunelint/prunelint/internal/lint"
)

// gitLabIssue is an entry of a Code Quality report.
type gitLabIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

var gitLabSeverity = map[lint.Severity]string{lint.Note: "info", lint.Warning: "major", lint.Error: "critical"}

// writeGitLab writes findings and then gaps, for which the format has no other place.
func writeGitLab(w io.Writer, r *Report, opts Options) error {
	findings, gaps := r.shown(opts), r.unchecked()
	// GitLab merges entries that have one fingerprint, so equal gaps are numbered.
	seen := map[string]int{}
	out := newJSONWriter(w)
	out.array("", len(findings)+len(gaps), func(i int) any {
		if i < len(findings) {
			f := findings[i]
			return newGitLabIssue(f.text(), string(f.Rule), f.Fingerprint, f.Severity, f.Location)
		}
		gap := gaps[i-len(findings)]
		key := gap.Location.File + "\x00" + gap.Reason
		seen[key]++
		sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d", key, seen[key]))
		return newGitLabIssue("Not checked: "+gap.Reason, "gap", fmt.Sprintf("%x", sum[:16]), lint.Note, gap.Location)
	})
	return out.finish()
}

func newGitLabIssue(text, check, fingerprint string, severity lint.Severity, at Location) gitLabIssue {
	issue := gitLabIssue{Description: Plain(text), CheckName: check, Fingerprint: fingerprint, Severity: gitLabSeverity[severity]}
	at = cmp.Or(at, StartOf("."))
	issue.Location.Path, issue.Location.Lines.Begin = at.File, at.Line
	return issue
}
