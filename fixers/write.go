package fixers

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"go.yaml.in/yaml/v3"

	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// This file writes new nodes in a file's style.

func spaces(n int) string { return strings.Repeat(" ", n) }

func indentLines(lines []string, indent int) string {
	var b strings.Builder
	for _, line := range lines {
		if line != "" {
			b.WriteString(spaces(indent) + line)
		}
		b.WriteByte('\n')
	}
	return b.String()
}

// block writes a map or list that is not empty as whole lines, as kubectl would.
func block(v object.Value, indent int) string {
	n := yamlfile.Node(v)
	return kubectlStyle.blockMembers(n.Kind, n.Content, indent)
}

// blockMembers writes the content of a map or list as whole lines.
func (s style) blockMembers(kind yaml.Kind, content []*yaml.Node, indent int) string {
	var b strings.Builder
	dash := strings.TrimLeft(s.dash, " ")
	for i := 0; i < len(content); i++ {
		b.WriteString(spaces(indent))
		if kind == yaml.MappingNode {
			b.WriteString(s.inline(content[i], 0, false) + ":")
			i++
		}
		switch n, inner := content[i], indent+len(dash); {
		case kind == yaml.MappingNode && len(n.Content) > 0:
			b.WriteString("\n" + s.blockBelow(n, indent))
		case kind == yaml.MappingNode:
			b.WriteString(" " + s.blockLeaf(n, indent+s.step))
		case len(n.Content) > 0:
			b.WriteString(dash + s.blockMembers(n.Kind, n.Content, inner)[inner:])
		default:
			b.WriteString(dash + s.blockLeaf(n, inner))
		}
	}
	return b.String()
}

// blockBelow writes a map or list under a key that is at indent.
func (s style) blockBelow(n *yaml.Node, indent int) string {
	if n.Kind == yaml.MappingNode {
		return s.blockMembers(n.Kind, n.Content, indent+s.step)
	}
	return s.blockMembers(n.Kind, n.Content, indent+strings.Index(s.dash, "-"))
}

// blockLeaf writes a value and ends its line; text of several lines goes at indent.
func (s style) blockLeaf(n *yaml.Node, indent int) string {
	body, endsLine := strings.CutSuffix(n.Value, "\n")
	if !strings.Contains(body, "\n") || strings.TrimSpace(body) != body || !fitsLiteral(body) {
		return s.inline(n, 0, false) + "\n"
	}
	header := "|-\n"
	if endsLine {
		header = "|\n"
	}
	return header + indentLines(strings.Split(body, "\n"), indent)
}

func isString(n *yaml.Node) bool { return n.Tag == "!!str" }

func fitsLiteral(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && needsEscape(r) })
}

// inline writes a node on one line. A string gets the given quotes, if any.
func (s style) inline(n *yaml.Node, quote yaml.Style, inFlow bool) string {
	switch {
	case n.Kind == yaml.AliasNode:
		return "*" + n.Value
	case n.Kind != yaml.ScalarNode:
		return flowLayout{style: s}.value(n, 0)
	case !isString(n):
		return n.Value
	case s.json || s.quoteAll || inFlow && s.colon == ":" || strings.ContainsFunc(n.Value, needsEscape):
		return s.doubleQuoted(n.Value)
	case quote == 0 && isPlain(n.Value, inFlow):
		return n.Value
	case quote == yaml.SingleQuotedStyle || quote == 0 && s.quote == yaml.SingleQuotedStyle:
		return "'" + strings.ReplaceAll(n.Value, "'", "''") + "'"
	}
	return s.doubleQuoted(n.Value)
}

// isPlain reports whether every YAML 1.1 reader takes text, unquoted, for that string.
func isPlain(text string, inFlow bool) bool {
	return !yamlfile.Ambiguous(text) &&
		!strings.ContainsAny(text[:1], "-?:,[]{}#&*!|>'\"%@` ") && !strings.HasPrefix(text, "...") &&
		!strings.ContainsAny(text[len(text)-1:], ": ") &&
		!strings.Contains(text, ": ") && !strings.Contains(text, " #") &&
		(!inFlow || !strings.ContainsAny(text, ",[]{}?:"))
}

func needsEscape(r rune) bool { return !unicode.IsGraphic(r) }

var escapes = map[rune]string{'"': `\"`, '\\': `\\`, '\n': `\n`, '\t': `\t`, '\r': `\r`}

func (s style) doubleQuoted(text string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range text {
		switch {
		case escapes[r] != "":
			b.WriteString(escapes[r])
		case !needsEscape(r):
			b.WriteRune(r)
		case r > 0xFFFF && !s.json:
			fmt.Fprintf(&b, `\U%08x`, r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&b, `\u%04x`, unit)
			}
		}
	}
	return b.String() + `"`
}

// flowLayout writes the members of a flow collection, each at indent on its own
// line if multiline is set.
type flowLayout struct {
	style
	indent    string
	multiline bool
}

func (l flowLayout) members(kind yaml.Kind, content []*yaml.Node) []string {
	var members []string
	for i := 0; i < len(content); i++ {
		key := ""
		if kind == yaml.MappingNode {
			key = l.inline(content[i], 0, true) + l.colon
			i++
		}
		members = append(members, key+l.value(content[i], 0))
	}
	return members
}

func (l flowLayout) value(n *yaml.Node, quote yaml.Style) string {
	open, shut := "[", "]"
	switch n.Kind {
	case yaml.MappingNode:
		open, shut = "{", "}"
	case yaml.SequenceNode:
	default:
		return l.inline(n, quote, true)
	}
	if !l.multiline || len(n.Content) == 0 {
		return open + strings.Join(l.members(n.Kind, n.Content), l.comma) + shut
	}
	inner := flowLayout{l.style, l.indent + l.level, true}
	return open + "\n" + inner.indent + strings.Join(inner.members(n.Kind, n.Content), ",\n"+inner.indent) + "\n" + l.indent + shut
}
