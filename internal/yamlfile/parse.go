package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Error says why a document cannot be read. It never quotes the document, which
// may hold secrets.
type Error struct {
	Line   int
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// parse returns the document's root, and charges its aliases to budget.
func (d *Document) parse(budget *aliasBudget) (*yaml.Node, *Error) {
	if err := d.checkText(); err != nil {
		return nil, err
	}
	if exceedsNodes(d.text) {
		return nil, &Error{d.contentLine(), tooManyNodes}
	}
	if d.JSON {
		r := jsonReader{text: d.text, pos: d.content}
		root := r.node(&cursor{text: d.text, line: d.Line, column: d.column}, 0)
		if err := r.err(d); err != nil {
			return nil, err
		}
		return root, nil
	}
	root, err := decodeYAML(strings.NewReader(d.text))
	if err != nil {
		if looksLikeJSON(d.text[d.content:]) && strings.ContainsAny(d.text[d.content:d.content+1], "{[") {
			return nil, d.jsonError()
		}
		return nil, d.yamlError(err)
	}
	d.place(root, d.libraryLines())
	if err := budget.charge(root); err != nil {
		return nil, err
	}
	return root, nil
}

// checkText finds the characters that the library rejects without naming a line.
func (d *Document) checkText() *Error {
	for i := 0; i < len(d.text); i++ {
		if c := d.text[i]; c >= ' ' && c <= '~' || isSpace(c) {
			continue
		}
		r, size := utf8.DecodeRuneInString(d.text[i:])
		switch {
		case r == utf8.RuneError && size == 1:
			return &Error{d.lineOf(i), notUTF8}
		case !d.JSON && (r < 0xA0 && r != nextLine || r == 0xFFFE || r == 0xFFFF):
			return &Error{d.lineOf(i), "control characters are not allowed"}
		}
		i += size - 1
	}
	return nil
}

const (
	notUTF8  = "the text is not UTF-8"
	nextLine = '\u0085'
	// rareBreaks end a line for the library, but not for an editor.
	rareBreaks = "\u0085\u2028\u2029"
)

var errTrailingText = errors.New("yaml: text follows the end of the document")

// newDecoder counts lines from 2, because the library leaves line 1 out of its errors.
func newDecoder(text io.Reader) *yaml.Decoder {
	return yaml.NewDecoder(io.MultiReader(strings.NewReader("\n"), text))
}

// decodeYAML parses text that has to be one document.
func decodeYAML(text io.Reader) (*yaml.Node, error) {
	decoder := newDecoder(text)
	var doc, next yaml.Node
	if err := decoder.Decode(&doc); err != nil {
		return nil, err
	}
	switch err := decoder.Decode(&next); {
	case err == nil:
		return nil, errTrailingText
	case !errors.Is(err, io.EOF):
		return nil, err
	}
	return doc.Content[0], nil
}

// libraryLines returns the true position at which each of the library's lines
// starts, or nil if the two differ only by a constant.
func (d *Document) libraryLines() []cursor {
	if d.column == 1 && !strings.Contains(d.text, "\u0085") && !strings.Contains(d.text, "\u2028") && !strings.Contains(d.text, "\u2029") {
		return nil
	}
	at := cursor{text: d.text, line: d.Line, column: d.column}
	starts := []cursor{at}
	for i, r := range d.text {
		if r == '\n' || strings.ContainsRune(rareBreaks, r) {
			at.advance(i + utf8.RuneLen(r))
			starts = append(starts, at)
		}
	}
	return starts
}

// place turns the library's positions into the file's.
func (d *Document) place(n *yaml.Node, starts []cursor) {
	if line := max(n.Line-2, 0); starts == nil {
		n.Line = d.Line + line
	} else {
		start := starts[min(line, len(starts)-1)]
		n.Line, n.Column = start.line, start.column+n.Column-1
	}
	for _, child := range n.Content {
		d.place(child, starts)
	}
}

var libraryError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

const unknownAnchor = "an alias names no anchor in its document; a value that starts with * needs quotes"

// reasonOf rewords those of the library's errors that mislead or quote the text.
func reasonOf(err error) string {
	reason := libraryError.FindStringSubmatch(err.Error())[2]
	switch {
	case strings.HasPrefix(reason, "unknown anchor"):
		return unknownAnchor
	case strings.HasPrefix(reason, "exceeded max depth"):
		return tooDeep
	case reason == "found unexpected end of stream":
		return "a quoted string is never closed"
	}
	return reason
}

// noBreakSpace matches what copying from a web page leaves in indentation or after a key.
var noBreakSpace = regexp.MustCompile(`(?m)(^[ -]*|:)\x{A0}`)

// searchedBytes bounds the text that is parsed again to find an error's line.
const searchedBytes = 16 << 20

// yamlError finds the line at fault. The library names the start of the
// enclosing block, or no line at all, so this looks for the shortest run of
// lines that fails in the same way: no longer than the library needs to read,
// and seldom much shorter.
func (d *Document) yamlError(err error) *Error {
	starts := NewLines(strings.TrimRight(d.text, " \t\r\n")).starts
	named, _ := strconv.Atoi(libraryError.FindStringSubmatch(err.Error())[1]) // 0 if there is none
	input := &lineReader{text: d.text}
	_, _ = decodeYAML(input) // only to see how far it reads
	last := min(input.lines, len(starts)-1)
	first, budget := min(max(named-2, 0), last), searchedBytes
	failsBy := func(line int) bool {
		if budget -= starts[line+1]; budget < 0 {
			return false
		}
		_, again := decodeYAML(strings.NewReader(d.text[:starts[line+1]]))
		return again != nil && again.Error() == err.Error()
	}
	if near := last - 8; near > first && !failsBy(near) {
		first = near + 1
	}
	line := first + sort.Search(last-first, func(i int) bool { return failsBy(first + i) })

	reason := reasonOf(err)
	if text, _ := lineAt(d.text, starts[line]); strings.HasPrefix(text[indentOf(text):], "\t") && reason != tooDeep {
		reason = "the line is indented with a tab"
	} else if near := d.text[starts[max(line-1, 0)]:starts[line]] + text; noBreakSpace.MatchString(near) && reason != tooDeep {
		reason += "; this line or the one before has a no-break space (U+00A0) in place of a space"
	}
	return &Error{d.Line + line, reason}
}

// lineReader hands out no more than a line at a time, and counts the whole ones.
type lineReader struct {
	text  string
	lines int
}

func (r *lineReader) Read(p []byte) (int, error) {
	if r.text == "" {
		return 0, io.EOF
	}
	n := min(len(p), len(r.text))
	if i := strings.IndexByte(r.text[:n], '\n'); i >= 0 {
		n, r.lines = i+1, r.lines+1
	}
	copy(p, r.text[:n])
	r.text = r.text[n:]
	return n, nil
}
