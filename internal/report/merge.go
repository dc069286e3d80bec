package report

import (
	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/memo"
)

// Merge adds the report of another repository to r.
func (r *Report) Merge(other *Report) {
	r.Findings = append(r.Findings, other.Findings...)
	r.Fixed = append(r.Fixed, other.Fixed...)
	r.Gaps = append(r.Gaps, other.Gaps...)
	r.Sources = JoinSources(r.Sources, other.Sources)
	r.Unread += other.Unread
	r.Summary.Files += other.Summary.Files
	r.Summary.Objects += other.Summary.Objects
	r.Summary.Apps += other.Summary.Apps
	r.Summary.Ignored += other.Summary.Ignored
	r.Summary.Inferred = collect.SortedSet(r.Summary.Inferred, other.Summary.Inferred)
	if other.Change != nil {
		r.Change = other.Change
	}
}

// Move passes the location of each finding and gap to move, which reports whether
// the very same text stands at the new one. If not, a fix loses its replacements.
func (r *Report) Move(move func(*Location) (same bool)) {
	for _, findings := range [][]Finding{r.Findings, r.Fixed} {
		for i := range findings {
			f := &findings[i]
			move(&f.Location)
			for j := range f.Related {
				move(&f.Related[j].Location)
			}
			for j := 0; f.Fix != nil && j < len(f.Fix.Replacements); j++ {
				if !move(&f.Fix.Replacements[j].Location) {
					f.Fix.Replacements = nil
				}
			}
		}
	}
	for i := range r.Gaps {
		move(&r.Gaps[i].Location)
	}
}

// RenameFiles replaces the file of every location.
func (r *Report) RenameFiles(rename func(file string) string) {
	var renamed memo.Map[string, string]
	move := func(l *Location) bool {
		l.File = renamed.Get(l.File, func() string { return rename(l.File) })
		return true
	}
	r.Move(move)
	for _, source := range r.Sources {
		for i := range source.Locations {
			move(&source.Locations[i])
		}
	}
}
