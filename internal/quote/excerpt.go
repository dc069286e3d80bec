package quote

import (
	"strings"
	"unicode"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/report"
)

// Excerpts gives each location its line, as far as the veil is lifted from it.
func (v *Veil) Excerpts(locations []*report.Location) {
	byLine := collect.Index(locations, func(l *report.Location) []int { return []int{l.Line} })
	number, start := 0, 0
	for line := range strings.Lines(v.text) {
		if number++; byLine[number] != nil {
			mark := len(line) - len(strings.TrimPrefix(line, byteOrderMark)) // left by joining files
			excerpt := v.quote(start+mark, start+len(strings.TrimRight(line, "\r\n")))
			if strings.ContainsFunc(excerpt, unicode.IsLetter) {
				for _, location := range byLine[number] {
					location.Excerpt = excerpt
				}
			}
		}
		start += len(line)
	}
}
