package fixers

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/prunelint/prunelint/internal/yamlfile"
)

// style is how a file lays out its text. A zero field is not known yet.
type style struct {
	lineEnd string
	// step indents a block map under its key.
	step int
	// dash is a list item's line up to its content, from the column of the
	// list's key: "- ", "  - " or "-   ".
	dash  string
	quote yaml.Style
	// colon, comma and level are for flow collections; level indents one whose
	// members each have a line.
	colon, comma, level string
	// json is set for strict JSON, and quoteAll for flow YAML that looks like it.
	json, quoteAll bool
}

// sampledBytes bounds the text that is parsed only to learn a file's style.
const sampledBytes = 256 << 10

// houseStyle returns the style of a file's first documents, for a document that
// does not show how it would write something.
func houseStyle(file *yamlfile.File, text string) style {
	s := style{lineEnd: firstLineEnd(text)}
	for i, doc := range file.Docs {
		if doc.End > sampledBytes || len(file.Docs) == 1 {
			break
		}
		if root, err := file.Root(i); err == nil {
			s.learn(file, root)
		}
	}
	return s
}

func firstLineEnd(text string) string {
	switch i := strings.IndexAny(text, "\r\n"); {
	case i < 0:
		return ""
	case strings.HasPrefix(text[i:], "\r\n"):
		return "\r\n"
	default:
		return text[i : i+1]
	}
}

// kubectlStyle is for text that shows no style of its own.
var kubectlStyle = style{step: 2, dash: "- ", quote: yaml.DoubleQuotedStyle}

// complete fills in the unknown from the rest of the file, or else as kubectl writes.
func (s *style) complete(house style) {
	s.step = cmp.Or(s.step, house.step, kubectlStyle.step)
	s.dash = cmp.Or(s.dash, house.dash, kubectlStyle.dash)
	s.quote = cmp.Or(s.quote, house.quote, kubectlStyle.quote)
	s.colon = cmp.Or(s.colon, ": ")
	s.level = cmp.Or(s.level, spaces(s.step))
	if s.colon == ":" {
		s.comma = cmp.Or(s.comma, ",")
	}
	s.comma = cmp.Or(s.comma, ", ")
}

// learn takes each unknown from its first example under root.
func (s *style) learn(file *yamlfile.File, root *yaml.Node) {
	s.quoteAll = isFlow(root) && root.Kind == yaml.MappingNode && len(root.Content) > 0 && quoteOf(root.Content[0]) == yaml.DoubleQuotedStyle
	walk(root, func(n *yaml.Node) {
		switch {
		case len(n.Content) == 0:
			s.quote = cmp.Or(s.quote, quoteOf(n))
		case isFlow(n):
			s.learnFlow(file, n)
		case n.Kind == yaml.MappingNode:
			for i := 0; i+1 < len(n.Content); i += 2 {
				s.learnBlock(file, n.Content[i], n.Content[i+1])
			}
		}
	})
}

func (s *style) learnBlock(file *yamlfile.File, key, value *yaml.Node) {
	if len(value.Content) == 0 || isFlow(value) {
		return
	}
	first := value.Content[0]
	if value.Kind == yaml.MappingNode {
		if value.Line == first.Line { // which may have a question mark before it
			first = value
		}
		s.step = cmp.Or(s.step, max(first.Column-key.Column, 0))
	} else if s.dash == "" && !yamlfile.IsEmpty(first) {
		line := file.Line(first.Line)
		if first.Column > len(line) || key.Column > first.Column {
			return
		}
		if dash := line[key.Column-1 : first.Column-1]; strings.Trim(dash, " ") == "-" {
			s.dash = dash
		}
	}
}

func (s *style) learnFlow(file *yamlfile.File, n *yaml.Node) {
	between := func(i int) string { // the text before n.Content[i]
		start := file.Start(n.Content[i])
		return file.Text()[min(file.End(n.Content[i-1]), start):start]
	}
	if s.colon == "" && n.Kind == yaml.MappingNode {
		if colon := between(1); colon == ": " || colon == " : " || colon == ":" && s.quoteAll || colon == ":" && file.Docs[0].JSON {
			s.colon = colon
		}
	}
	if s.comma == "" && len(n.Content) > width(n) {
		if comma := between(width(n)); comma == "," || comma == ", " {
			s.comma = comma
		}
	}
	if first := n.Content[0]; s.level == "" && first.Line > n.Line {
		if level, ok := strings.CutPrefix(leadingSpace(file.Line(first.Line)), leadingSpace(file.Line(n.Line))); ok {
			s.level = level
		}
	}
}

func quoteOf(n *yaml.Node) yaml.Style {
	return n.Style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle)
}
