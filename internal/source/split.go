package source

import (
	"encoding/json"
	"errors"
	"iter"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Document is one YAML document or top-level JSON value. Text that holds only
// comments is no document.
type Document struct {
	// Node is the root value, not a DocumentNode, with lines that count from the
	// file's start. It is nil if Err, an *Error, is set.
	Node *yaml.Node
	Err  error
	// Start and End bound the document in the text that Decode returns, with its
	// comments and without a separator that has a line to itself.
	Start, End int
	// Line is the line of Start.
	Line int
	// JSON is set when the document, comments before it aside, is strict JSON.
	JSON bool

	text    string
	column  int // of Start
	content int // the offset in text of what follows the leading comments
}

// contentLine returns the line on which the document's content starts.
func (d *Document) contentLine() int { return d.lineOf(d.content) }

func (d *Document) lineOf(offset int) int { return d.Line + strings.Count(d.text[:offset], "\n") }

// split yields the documents of text from decodeLines, unparsed.
func split(text string) iter.Seq[Document] {
	return func(yield func(Document) bool) {
		at := cursor{text: text, line: 1, column: 1}
		for start := 0; start < len(text); {
			if strings.HasPrefix(text[start:], bom) {
				start += len(bom)
				at.advance(start)
				at.column = 1
			}
			content := contentStart(text, &start)
			end := nextMarker(text, content)
			for content < end {
				stop, isJSON := jsonEnd(text[:end], content)
				at.advance(start)
				doc := Document{
					Start: start, End: stop, Line: at.line, JSON: isJSON,
					text: text[start:stop], column: at.column, content: content - start,
				}
				if !yield(doc) {
					return
				}
				start, content = stop, SkipTrivia(text[:end], stop)
			}
			start = end
		}
	}
}

// contentStart finds a document's first token, and moves start past the
// directives and bare separators before it.
func contentStart(text string, start *int) int {
	for pos := *start; pos < len(text); {
		line, next := lineAt(text, pos)
		switch first := SkipTrivia(line, 0); {
		case isMarker(line):
			if first = SkipTrivia(line, len("---")); first < len(line) && line[0] == '-' {
				*start = pos
				return pos + first
			}
			*start = next
		case strings.HasPrefix(line, bom):
			*start, next = pos+len(bom), pos+len(bom)
		case strings.HasPrefix(line, "%YAML ") || strings.HasPrefix(line, "%TAG "):
			*start = next
		case first < len(line):
			return pos + first
		}
		pos = next
	}
	return len(text)
}

func isMarker(line string) bool {
	return (strings.HasPrefix(line, "---") || strings.HasPrefix(line, "...")) && (len(line) == 3 || isSpace(line[3]))
}

// nextMarker returns the start of the first separator on a line after pos.
func nextMarker(text string, pos int) int {
	for {
		n := strings.IndexByte(text[pos:], '\n')
		if n < 0 {
			return len(text)
		}
		pos += n + 1
		if isMarker(strings.TrimPrefix(text[pos:], bom)) {
			return pos
		}
	}
}

// jsonEnd returns where the document whose content starts at pos ends. Only
// JSON values follow each other without a separator.
func jsonEnd(text string, pos int) (end int, isJSON bool) {
	if text[pos] != '{' && text[pos] != '[' {
		return len(text), false
	}
	size, err := scanJSON(text[pos:])
	if err == nil {
		switch next := SkipTrivia(text, pos+size); {
		case next == len(text):
			return next, true
		case text[next] == '{' || text[next] == '[':
			return pos + size, true
		}
		return len(text), false
	}
	if !looksLikeJSON(text[pos:]) {
		return len(text), false
	}
	// After a broken value, take up again at a brace that starts a line and
	// that nothing leads into.
	for from := max(pos, pos+size-len("\n{")); ; {
		n := strings.Index(text[from:], "\n{")
		if n < 0 {
			return len(text), false
		}
		from += n + 1
		if before := strings.TrimRight(text[:from], " \t\r\n"); !strings.ContainsAny(before[len(before)-1:], ",:[") {
			return from, false
		}
	}
}

// scanJSON returns the length of the JSON value that starts text, or else the
// number of bytes up to and including the first wrong one.
func scanJSON(text string) (int, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	err := decoder.Decode(new(discarded))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return int(syntax.Offset), err
	}
	if err != nil {
		return len(text), err
	}
	return int(decoder.InputOffset()), nil
}

type discarded struct{}

func (*discarded) UnmarshalJSON([]byte) error { return nil }

func looksLikeJSON(content string) bool {
	keys := strings.TrimLeft(content, "[{ \t\r\n")
	return len(keys) < len(content) && strings.HasPrefix(keys, `"`)
}

// cursor follows the position of an offset that only grows.
type cursor struct {
	text                 string
	offset, line, column int
}

func (c *cursor) advance(offset int) {
	passed := c.text[c.offset:offset]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		c.line += strings.Count(passed, "\n")
		c.column, passed = 1, passed[last+1:]
	}
	c.column += utf8.RuneCountInString(strings.TrimPrefix(passed, bom))
	c.offset = offset
}
