package quote

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/prunelint/prunelint/internal/linediff"
	"github.com/prunelint/prunelint/internal/report"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// FileChange is a file as it was read and as it should be.
type FileChange struct {
	Name     string
	Old, New []byte
}

const (
	byteOrderMark = "\ufeff"
	contextLines  = 3
	// noContext ends a hunk whose next line cannot be shown. git apply takes a
	// hunk with no context after it only at the end of a file. This is a line of
	// context with no text and no line end, which git apply matches anywhere and
	// patch passes over as fuzz.
	noContext = "\n\\ The next line is not shown\n"
)

// Patch returns the change as a unified diff of the file name, with only such
// context as is safe to quote. If no patch can carry the change, leftOut says
// why, and text is a comment that shows as much of it as is safe.
func (c FileChange) Patch(name string) (text, leftOut string) {
	old, now := newLines(c.Name, c.Old), newLines(c.Name, c.New)
	edits := linediff.Edits(old.all, now.all)
	for _, e := range edits {
		old.liftAround(e.OldStart, e.OldEnd)
	}
	if leftOut = obstacle(c.Old, old, now, edits); leftOut != "" {
		leftOut = report.Plain(name + " is left out of the patch, as " + leftOut + ". Without --diff, fix changes it too.")
		return "# " + leftOut + "\n" + sketch(old, now, edits), leftOut
	}
	var b strings.Builder
	fmt.Fprintf(&b, "--- %s\n+++ %s\n", patchName("a/"+name), patchName("b/"+name))
	for len(edits) > 0 {
		n := 1
		for ; n < len(edits); n++ {
			if between := edits[n].OldStart - edits[n-1].OldEnd; old.showable(edits[n-1].OldEnd, 1, min(between, 2*contextLines)) < between {
				break
			}
		}
		writeHunk(&b, old, now, edits[:n])
		edits = edits[n:]
	}
	return b.String(), ""
}

// obstacle says why the edits cannot be in a patch. A new line needs no veil: it
// holds what a fix wrote, and parts of the lines that it replaces.
func obstacle(data []byte, old, now *lines, edits []linediff.Edit) string {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return "git apply and patch do not read UTF-16"
	}
	for _, e := range edits {
		for i := e.OldStart; i < e.OldEnd; i++ {
			if old.isCovered(i) {
				return fmt.Sprintf("line %d changes and may hold a secret", i+1)
			}
		}
		if slices.ContainsFunc(slices.Concat(old.all[e.OldStart:e.OldEnd], now.all[e.NewStart:e.NewEnd]), isObeyed) {
			return fmt.Sprintf("line %d changes and has text that a terminal or a CI log would obey", e.OldStart+1)
		}
	}
	return ""
}

func writeHunk(b *strings.Builder, old, now *lines, edits []linediff.Edit) {
	first, last := edits[0], edits[len(edits)-1]
	before, after := old.showable(first.OldStart-1, -1, contextLines), old.showable(last.OldEnd, 1, contextLines)
	end, counted := "", after
	if after == 0 && last.OldEnd < len(old.all) {
		end, counted = noContext, 1
	}
	// patch takes more context before than after to mean the end of the file.
	if last.OldEnd+after < len(old.all) {
		before = min(before, counted)
	}
	fmt.Fprintf(b, "@@ -%s +%s @@\n", hunkRange(first.OldStart-before, last.OldEnd+counted), hunkRange(first.NewStart-before, last.NewEnd+counted))
	write := func(sign string, lines []string) {
		for _, line := range lines {
			if b.WriteString(sign + line); !strings.HasSuffix(line, "\n") {
				b.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	done := first.OldStart - before
	for _, e := range edits {
		write(" ", old.all[done:e.OldStart])
		write("-", old.all[e.OldStart:e.OldEnd])
		write("+", now.all[e.NewStart:e.NewEnd])
		done = e.OldEnd
	}
	write(" ", old.all[done:done+after])
	b.WriteString(end)
}

// hunkRange names an empty range by the line before it.
func hunkRange(start, end int) string {
	return fmt.Sprintf("%d,%d", min(start+1, end), end-start)
}

// sketch shows edits to a person, in lines that no tool takes for a patch.
func sketch(old, now *lines, edits []linediff.Edit) string {
	var b strings.Builder
	write := func(sign string, l *lines, start, end int) {
		for i := start; i < end; i++ {
			text := report.Elide(strings.TrimRight(l.veil.quote(l.starts[i], l.starts[i+1]), "\r\n"))
			fmt.Fprintf(&b, "# %4d %s%s\n", i+1, sign, report.Plain(text))
		}
	}
	for _, e := range edits {
		now.liftAround(e.NewStart, e.NewEnd)
		write("-", old, e.OldStart, e.OldEnd)
		write("+", now, e.NewStart, e.NewEnd)
	}
	return b.String()
}

// patchName quotes a name as git does, if it has to be.
func patchName(name string) string {
	if utf8.ValidString(name) && report.Plain(name) == name && !strings.ContainsAny(name, ` "\`) {
		return name
	}
	var b strings.Builder
	for _, c := range []byte(name) {
		if c < ' ' || c > '~' || strings.IndexByte(`"\#`, c) >= 0 {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return `"` + b.String() + `"`
}

// lines is a file as a patch sees it: each line with its end, and the first
// with any byte-order mark.
type lines struct {
	all  []string
	veil *Veil
	// starts holds the offset of each line in the veil's text, and of its end.
	starts []int
}

func newLines(name string, data []byte) *lines {
	l := &lines{veil: NewVeil(name, yamlfile.Open(data)), starts: []int{0}}
	for line := range strings.Lines(string(yamlfile.ToUTF8(data))) {
		l.starts = append(l.starts, min(l.starts[len(l.all)]+len(line), len(l.veil.text)))
		l.all = append(l.all, line)
	}
	if len(l.all) > 0 && bytes.HasPrefix(data, []byte(byteOrderMark)) {
		l.all[0] = byteOrderMark + l.all[0]
	}
	return l
}

// liftAround lifts the veil from some lines and their context.
func (l *lines) liftAround(start, end int) {
	l.veil.liftOver(l.starts[max(start-contextLines, 0)], l.starts[min(end+contextLines, len(l.all))])
}

func (l *lines) isCovered(i int) bool { return l.veil.covers(l.starts[i], l.starts[i+1]) }

// showable counts the lines in a row that can be context, up or down from line i.
func (l *lines) showable(i, direction, most int) (n int) {
	for ; n < most && i >= 0 && i < len(l.all) && !l.isCovered(i) && !isObeyed(l.all[i]); i += direction {
		n++
	}
	return n
}

func isObeyed(line string) bool {
	line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
	line = strings.ReplaceAll(strings.TrimPrefix(line, byteOrderMark), "\t", " ")
	return report.PlainLine(line) != line
}
