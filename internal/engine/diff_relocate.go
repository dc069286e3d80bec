package engine

import (
	"io/fs"
	"strings"

	"github.com/prunelint/prunelint/internal/linediff"
	"github.com/prunelint/prunelint/internal/memo"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/report"
)

// Relocate moves the locations of a report on a merge to the change's own files.
// altered maps each file that the merge edits or moves to its name in own.
func Relocate(r *report.Report, merged, own fs.FS, altered map[string]string) {
	var diffs memo.Map[string, []linediff.Edit]
	r.Move(func(l *report.Location) bool {
		name, isAltered := altered[l.File]
		if !isAltered {
			return repo.Exists(own, l.File)
		}
		edits := diffs.Get(l.File, func() []linediff.Edit { return linediff.Edits(linesOf(merged, l.File), linesOf(own, name)) })
		line, same := lineAfter(edits, l.Line)
		end, sameEnd := lineAfter(edits, l.EndLine)
		whole := same && sameEnd && end-line == l.EndLine-l.Line
		switch {
		case !same:
			*l = report.Location{Line: line, Column: 1, EndLine: line, EndColumn: 1}
		case !sameEnd:
			l.Line, l.EndLine, l.EndColumn = line, line, l.Column
		default:
			l.Line, l.EndLine = line, end
		}
		l.File = name
		return whole
	})
	sortFindings(r.Findings)
}

func linesOf(fsys fs.FS, name string) []string {
	data, _ := fs.ReadFile(fsys, name) // a file that cannot be read has no line to point at
	return strings.Split(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n")
}

// lineAfter returns where edits move a line. For one that they replace or
// remove, same is false, and the line is the nearest that is left.
func lineAfter(edits []linediff.Edit, line int) (moved int, same bool) {
	moved = line
	for _, edit := range edits {
		switch {
		case line <= edit.OldStart:
			return moved, true
		case line <= edit.OldEnd:
			return max(1, min(edit.NewStart+line-edit.OldStart, edit.NewEnd)), false
		}
		moved = line + edit.NewEnd - edit.OldEnd
	}
	return moved, true
}
