package helm

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/prunelint/prunelint/internal/templatefile"
)

// A template is rendered with a mark before each run of text and each action,
// from which every line of output gets its line in the template.
const (
	// Every template calls enterFunc first and leaveFunc last. The first returns
	// false if the template is only included, where marks would change checksums.
	enterFunc = "prunelintEnter"
	leaveFunc = "prunelintLeave"
	markStart = "\x00prunelint"
	markEnd   = "\x00"
	textMark  = 't'
	// All the output of an action belongs to the action's line.
	actionMark = 'a'
	blanks     = templatefile.Blanks
)

// instrument returns the template with its marks, on the same lines. A mark
// only ever stands before a character that trimming would have stopped at.
func instrument(name, text string) string {
	if strings.HasSuffix(text, "{") { // it would join the last templatefile.Action
		text += "\n"
	}
	found, complete := templatefile.ScanActions(text)
	if !complete {
		return text // for Helm to report
	}
	var out strings.Builder
	fmt.Fprintf(&out, "{{$prunelint := %s %q}}", enterFunc, name)
	copied, line := 0, 1
	mark := func(offset int, kind byte) {
		before := text[copied:offset]
		copied, line = offset, line+strings.Count(before, "\n")
		fmt.Fprintf(&out, "%s%sif $prunelint}}%s%c%d%s{{end}}", before, opener(text[offset:]), markStart, kind, line, markEnd)
	}
	var last templatefile.Action
	for _, a := range append(found, templatefile.Action{Start: len(text)}) {
		if !last.After.IsDefined() {
			if visible := strings.TrimLeft(text[last.End:a.Start], blanks); visible != "" {
				mark(a.Start-len(visible), textMark)
			}
			if a.Prints || a.Keyword == "block" {
				mark(a.Start, actionMark)
			}
		}
		last = a
	}
	return out.String() + text[copied:] + "{{" + leaveFunc + "}}"
}

// opener starts an action that is put before the text, and trims as that does.
func opener(text string) string {
	if templatefile.TrimsLeft(text) {
		return "{{- "
	}
	return "{{"
}

// outputLine is one line that a template rendered.
type outputLine struct {
	text string
	// from is the template's line that gave its first visible character.
	from int
	// hollow says that an action printed nothing where a value belongs.
	hollow bool
}

// outputLines takes the marks out of a template's output.
func outputLines(output string) []outputLine {
	lines := make([]outputLine, 0, 1+strings.Count(output, "\n"))
	from, kind := 1, byte(textMark)
	for raw := range strings.Lines(output) {
		var line outputLine
		var text strings.Builder
		for marked := false; ; marked = true {
			piece, rest, more := strings.Cut(raw, markStart)
			blank := strings.Trim(piece, blanks) == ""
			if line.from == 0 && !blank {
				line.from = from
			}
			line.hollow = line.hollow || marked && kind == actionMark && blank && line.from != 0
			text.WriteString(piece)
			mark, after, closed := strings.Cut(rest, markEnd)
			if !more || !closed || mark == "" {
				break
			}
			kind, raw = mark[0], after
			from, _ = strconv.Atoi(mark[1:]) // written by instrument
		}
		if line.text = text.String(); line.from == 0 {
			line.from = from
		}
		lines = append(lines, line)
		if kind == textMark {
			from++
		}
	}
	return lines
}

// splitDocuments cuts where Helm does: at any line that starts with three
// dashes, even if a trimmed line break has left a key right behind them.
// A document starts at its first line that is neither blank nor a comment.
func splitDocuments(lines []outputLine) [][]outputLine {
	var docs [][]outputLine
	open, first := false, true
	for i := range lines {
		line := &lines[i]
		if first {
			line.text = strings.TrimLeft(line.text, blanks)
		}
		if rest, ok := strings.CutPrefix(line.text, "---"); ok {
			line.text, open, first = strings.TrimLeft(rest, blanks), false, true
		}
		visible := strings.TrimLeft(line.text, blanks)
		first = first && visible == ""
		if !open && visible != "" && visible[0] != '#' {
			docs, open = append(docs, lines[i:i]), true
		}
		if open {
			docs[len(docs)-1] = lines[i-len(docs[len(docs)-1]) : i+1]
		}
	}
	return docs
}
