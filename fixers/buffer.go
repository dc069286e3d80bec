package fixers

import (
	"cmp"
	"slices"
	"strings"
)

// splice puts text, whose lines end in LF, in place of a range.
type splice struct {
	start, end int
	text       string
}

// buffer is a text with the splices that are to be made in it.
type buffer struct {
	// text is for scanning. It stands for original, and has the same offsets.
	text, original string
	// lineEnd is for new lines that have none above them to follow.
	lineEnd string
	splices []splice
}

func (b *buffer) put(start, end int, text string) {
	b.splices = append(b.splices, splice{start, end, text})
}

// spliced returns the edited text, unless two splices overlap.
func (b *buffer) spliced() (string, bool) {
	slices.SortStableFunc(b.splices, func(x, y splice) int {
		return cmp.Or(cmp.Compare(x.start, y.start), cmp.Compare(x.end, y.end))
	})
	var out strings.Builder
	done := 0
	for _, splice := range b.splices {
		if splice.start < done || splice.end < splice.start {
			return "", false
		}
		out.WriteString(b.original[done:splice.start])
		if strings.Contains(splice.text, "\n") {
			splice.text = strings.ReplaceAll(splice.text, "\n", b.lineEndBefore(splice.start))
		}
		out.WriteString(splice.text)
		done = splice.end
	}
	out.WriteString(b.original[done:])
	return out.String(), true
}

// lineEndBefore lets new lines follow their neighbours in a file of mixed line ends.
func (b *buffer) lineEndBefore(pos int) string {
	if i := strings.LastIndexByte(b.text[:pos], '\n'); i > 0 {
		if b.text[i-1] == '\r' {
			return "\r\n"
		}
		return b.original[i : i+1]
	}
	return b.lineEnd
}

// margin returns the blanks before pos, and whether they start its line.
func (b *buffer) margin(pos int) (blanks string, startsLine bool) {
	before := strings.TrimRight(b.text[:pos], " \t")
	return b.text[len(before):pos], before == "" || strings.HasSuffix(before, "\n")
}

// skip returns the first offset from pos whose character is not in set.
func (b *buffer) skip(pos int, set string) int {
	return len(b.text) - len(strings.TrimLeft(b.text[pos:], set))
}

// nextLine returns the start of the line after the one that holds pos.
func (b *buffer) nextLine(pos int) int {
	if i := strings.IndexByte(b.text[pos:], '\n'); i >= 0 {
		return pos + i + 1
	}
	return len(b.text)
}

func (b *buffer) column(pos int) int { return pos - strings.LastIndexByte(b.text[:pos], '\n') - 1 }
