package yamlfile

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"
)

// Lines converts between byte offsets and positions. Lines and columns
// count from 1, and columns count code points.
type Lines struct {
	text   string
	starts []int
	// strides holds the offset of every strideth column of each long line in
	// use, so that a file on one line is not walked again for each position.
	strides map[int][]int
}

const stride = 256

// NewLines indexes any text.
func NewLines(text string) *Lines {
	x := &Lines{text: text, starts: make([]int, 0, strings.Count(text, "\n")+1), strides: map[int][]int{}}
	for pos := 0; ; {
		if strings.HasPrefix(text[pos:], bom) { // left by joining files
			pos += len(bom)
		}
		x.starts = append(x.starts, pos)
		n := strings.IndexByte(text[pos:], '\n')
		if n < 0 {
			return x
		}
		pos += n + 1
	}
}

// line returns a line without its line end, or "" if there is no such line.
func (x *Lines) line(n int) string {
	if n < 1 || n > len(x.starts) {
		return ""
	}
	text := x.text[x.starts[n-1]:]
	if n < len(x.starts) {
		text = strings.TrimSuffix(x.text[x.starts[n-1]:x.starts[n]], bom)
	}
	return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
}

func (x *Lines) stridesOf(line int) []int {
	text := x.line(line)
	if len(text) <= stride {
		return x.starts[line-1 : line]
	}
	if x.strides[line] == nil {
		column := 0
		for i := range text {
			if column%stride == 0 {
				x.strides[line] = append(x.strides[line], x.starts[line-1]+i)
			}
			column++
		}
	}
	return x.strides[line]
}

// Offset returns the end of the text for a line that lies past it.
func (x *Lines) Offset(line, column int) int {
	if line > len(x.starts) {
		return len(x.text)
	}
	strides := x.stridesOf(line)
	i := min((column-1)/stride, len(strides)-1)
	pos := strides[i]
	for range column - 1 - i*stride {
		_, size := utf8.DecodeRuneInString(x.text[pos:])
		pos += size
	}
	return pos
}

func (x *Lines) position(offset int) (line, column int) {
	line, _ = slices.BinarySearch(x.starts, offset+1)
	line = max(line, 1)
	strides := x.stridesOf(line)
	i, _ := slices.BinarySearch(strides, offset+1)
	if i == 0 {
		return line, 1
	}
	return line, (i-1)*stride + utf8.RuneCountInString(x.text[strides[i-1]:offset]) + 1
}

// Span returns the part of text[start:end] that is on its first line.
func (x *Lines) Span(start, end int) Span {
	marked, _ := lineAt(x.text[:max(start, end)], start)
	line, column := x.position(start)
	return Span{line, column, line, column + utf8.RuneCountInString(marked)}
}

// lineAt returns the text from pos to its line's end, and where the next line starts.
func lineAt(text string, pos int) (line string, next int) {
	n := strings.IndexByte(text[pos:], '\n')
	if n < 0 {
		return text[pos:], len(text)
	}
	return strings.TrimSuffix(text[pos:pos+n], "\r"), pos + n + 1
}

func indentOf(line string) int {
	n := 0
	for ; n+8 <= len(line); n += 8 {
		if others := word(line[n:]) ^ 0x2020202020202020; others != 0 {
			return n + bits.TrailingZeros64(others)/8
		}
	}
	for n < len(line) && line[n] == ' ' {
		n++
	}
	return n
}

// word returns the first eight bytes of text, the first one lowest.
func word(text string) uint64 { return binary.LittleEndian.Uint64([]byte(text[:8])) }

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func skipSpace(text string, pos int) int {
	for pos < len(text) && isSpace(text[pos]) {
		pos++
	}
	return pos
}

// SkipTrivia returns the first offset from pos that is in neither white space
// nor a comment.
func SkipTrivia(text string, pos int) int {
	for {
		if pos = skipSpace(text, pos); pos == len(text) || text[pos] != '#' {
			return pos
		}
		_, pos = lineAt(text, pos)
	}
}
