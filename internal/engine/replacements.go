package engine

import (
	"bytes"
	"unicode/utf8"

	"github.com/prunelint/prunelint/fixers"
	"github.com/prunelint/prunelint/internal/report"
)

// spellBudget bounds the text that spell works through. Each fix costs its
// whole file, which for thousands of findings in one file would never end.
const spellBudget = 64 << 20

// spell returns a plan as replacements, if it needs no render to prove it.
func (p *planner) spell(fix plan) []report.Replacement {
	if len(fix.steps) != 1 || fix.steps[0].method != inText || p.spelt > spellBudget {
		return nil
	}
	s := fix.steps[0]
	before, err := p.sources.read(s.place.File)
	if p.spelt += len(before); err != nil || !utf8.Valid(before) {
		return nil
	}
	after, refused := fixers.Text(before, fixers.Change{Place: s.place, Edits: s.edits})
	if refused[0] != nil || bytes.Equal(before, after) {
		return nil
	}
	r := replacement(before, after)
	if fix.Node.Kind == "Secret" && r.Text != "" {
		return nil
	}
	r.Location.File = s.place.File
	return []report.Replacement{r}
}

// replacement returns the one region of before that differs, from the start of
// a line where that is possible.
func replacement(before, after []byte) report.Replacement {
	start := 0
	for start < min(len(before), len(after)) && before[start] == after[start] {
		start++
	}
	lineStart := bytes.LastIndexByte(before[:start], '\n') + 1
	if len(bytes.TrimSpace(before[lineStart:start])) == 0 {
		start = lineStart
	}
	for start > 0 && start < len(before) && !utf8.RuneStart(before[start]) {
		start--
	}
	kept := 0
	for kept < min(len(before), len(after))-start && before[len(before)-1-kept] == after[len(after)-1-kept] {
		kept++
	}
	for kept > 0 && !utf8.RuneStart(before[len(before)-kept]) {
		kept--
	}
	r := report.Replacement{Text: string(after[start : len(after)-kept])}
	r.Location.Line, r.Location.Column = position(before[:start])
	r.Location.EndLine, r.Location.EndColumn = position(before[:len(before)-kept])
	return r
}

// position returns the line and column at which text ends.
func position(text []byte) (line, column int) {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	return bytes.Count(text, []byte("\n")) + 1, utf8.RuneCount(text[bytes.LastIndexByte(text, '\n')+1:]) + 1
}
