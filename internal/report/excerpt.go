package report

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// Withheld stands in an excerpt for each character that may not be quoted, so
// that the others keep their columns.
const Withheld = '\x00'

var withheldRun = regexp.MustCompile(`\x00(?:[ \t]*\x00)*`)

// Elide puts one ellipsis for each run of withheld words, which hides their length.
func Elide(text string) string { return withheldRun.ReplaceAllString(text, "…") }

const (
	// excerptLength is the most characters of a source line that are shown, and
	// excerptLead how many of them come before a mark that lies further on.
	excerptLength, excerptLead = 100, 30
	tabWidth                   = 4
)

// place is the finding's location without the excerpt, which no other location has.
func (f *Finding) place() Location {
	l := f.Location
	l.Excerpt = ""
	return l
}

// excerpt returns the source line, escaped and cut to the part around the
// place, and the line of carets that marks the place in it.
func (l Location) excerpt() (text, marks string) {
	line := []rune(strings.TrimRight(l.Excerpt, " \t\r\n"))
	start, end := min(l.Column-1, len(line)), min(l.EndColumn-1, len(line))
	if l.EndLine > l.Line {
		end = len(line)
	}
	elided := func(i int) int { return utf8.RuneCountInString(Elide(string(line[:i]))) }
	start, end = elided(start), elided(max(end, start))
	line = []rune(Elide(string(line)))

	from := 0
	if len(line) > excerptLength && end > excerptLength {
		from = max(start-excerptLead, 0)
	}
	to := min(from+excerptLength, len(line))
	end = min(end, to)

	upTo := func(i int) string {
		part := Plain(strings.ReplaceAll(string(line[from:i]), "\t", strings.Repeat(" ", tabWidth)))
		if from > 0 {
			return "…" + part
		}
		return part
	}
	if text = upTo(to); to < len(line) {
		text += "…"
	}
	before := columns(upTo(start))
	return text, strings.Repeat(" ", before) + strings.Repeat("^", max(columns(upTo(end))-before, 1))
}
