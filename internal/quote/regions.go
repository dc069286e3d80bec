package quote

import (
	"strings"
	"unicode/utf8"

	"github.com/prunelint/prunelint/internal/linediff"
	"github.com/prunelint/prunelint/internal/report"
)

// Replacements returns the change as regions with their new text, or nothing if that
// could show a secret.
func (c FileChange) Replacements() []report.Replacement {
	old, now := newLines(c.Name, c.Old), newLines(c.Name, c.New)
	var replacements []report.Replacement
	for _, e := range linediff.Edits(old.all, now.all) {
		offset := old.starts[e.OldStart]
		start, end, text := difference(old.veil.text[offset:old.starts[e.OldEnd]], now.veil.text[now.starts[e.NewStart]:now.starts[e.NewEnd]])
		start, end = offset+start, offset+end
		// The new text may repeat any of what it replaces.
		if text != "" && start < end {
			if old.veil.liftOver(start, end); old.veil.covers(start, end) {
				return nil
			}
		}
		r := report.Replacement{Text: strings.Clone(text), Location: report.Location{File: c.Name}}
		r.Location.Line, r.Location.Column = position(old.veil.text[:start])
		r.Location.EndLine, r.Location.EndColumn = position(old.veil.text[:end])
		replacements = append(replacements, r)
	}
	return replacements
}

// difference returns the one region of before that differs, from the start of a
// line where that is possible, and the text that after has in its place.
func difference(before, after string) (start, end int, text string) {
	for start < min(len(before), len(after)) && before[start] == after[start] {
		start++
	}
	lineStart := strings.LastIndexByte(before[:start], '\n') + 1
	if strings.TrimSpace(before[lineStart:start]) == "" {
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
	return start, len(before) - kept, after[start : len(after)-kept]
}

// position returns the line and column at which text ends.
func position(text string) (line, column int) {
	return strings.Count(text, "\n") + 1, utf8.RuneCountInString(text[strings.LastIndexByte(text, '\n')+1:]) + 1
}
