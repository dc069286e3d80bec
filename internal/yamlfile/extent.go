package yamlfile

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// Start returns the offset at which one of the file's nodes starts, with its
// anchor and tag.
func (f *File) Start(n *yaml.Node) int { return f.lines().Offset(n.Line, n.Column) }

// Content returns the offset of a node's first character after its anchor and
// tag, or the end of those if the node is empty.
func (f *File) Content(n *yaml.Node) int {
	pos := f.Start(n)
	properties := 0
	if n.Anchor != "" {
		properties++
	}
	if n.Style&yaml.TaggedStyle != 0 {
		properties++
	}
	for ; properties > 0 && pos < len(f.text); properties-- {
		if f.text[pos] == '&' {
			pos = min(pos+1+len(n.Anchor), len(f.text))
		} else {
			for pos < len(f.text) && !isSpace(f.text[pos]) {
				pos++
			}
		}
		if properties > 1 || !IsEmpty(n) {
			pos = SkipTrivia(f.text, pos)
		}
	}
	return pos
}

// IsEmpty reports whether n is a scalar with no text, as after "key:".
func IsEmpty(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style&(quotedStyles|blockStyles) == 0
}

// End returns the offset just after a node's last character. Comments and empty
// lines after it are no part of it, unless a block scalar keeps the lines.
func (f *File) End(n *yaml.Node) int {
	if len(n.Content) > 0 && n.Style&yaml.FlowStyle == 0 {
		return f.End(n.Content[len(n.Content)-1])
	}
	pos := f.Content(n)
	switch {
	case pos == len(f.text):
		return pos
	case n.Kind == yaml.AliasNode:
		return min(pos+1+len(n.Value), len(f.text))
	case n.Kind != yaml.ScalarNode:
		return f.flowEnd(n, pos)
	case n.Style&quotedStyles != 0:
		return quotedEnd(f.text, pos)
	case n.Style&blockStyles != 0:
		return blockEnd(f.text, pos, n.Value)
	}
	return wordsEnd(f.text, pos, n.Value)
}

func (f *File) flowEnd(n *yaml.Node, open int) int {
	pos := open + 1
	if len(n.Content) > 0 {
		pos = f.End(n.Content[len(n.Content)-1])
		if n.Kind == yaml.MappingNode && f.text[open] != '{' { // a pair in a list: [a: b]
			return pos
		}
	}
	for pos = SkipTrivia(f.text, pos); pos < len(f.text); pos = SkipTrivia(f.text, pos+1) {
		if f.text[pos] == '}' || f.text[pos] == ']' {
			return pos + 1
		}
	}
	return pos
}

// quotedEnd returns the offset after the string whose opening quote is at pos,
// or the end of the text if it is never closed.
func quotedEnd(text string, pos int) int {
	quote := text[pos]
	for pos++; pos < len(text); pos++ {
		switch c := text[pos]; {
		case c == '\\' && quote == '"', c == '\'' && quote == c && pos+1 < len(text) && text[pos+1] == c:
			pos++
		case c == quote:
			return pos + 1
		}
	}
	return len(text)
}

// wordsEnd passes over the text of an unquoted value, which differs from the
// value in white space alone.
func wordsEnd(text string, pos int, value string) int {
	for i := range len(value) {
		if isSpace(value[i]) {
			continue
		}
		next := skipSpace(text, pos)
		if next == len(text) || text[next] != value[i] {
			break
		}
		pos = next + 1
	}
	return pos
}

// blockEnd returns the end of a block scalar's last line, given its header's offset.
func blockEnd(text string, header int, value string) int {
	line, next := lineAt(text, header)
	end := header + len(line)
	if strings.TrimLeft(value, " \t\r\n") != "" {
		last := wordsEnd(text, next, value)
		line, next = lineAt(text, last)
		end, value = last+len(line), value[len(strings.TrimRight(value, " \t\r\n")):]
		_, value, _ = strings.Cut(value, "\n")
	}
	for range strings.Lines(value) { // blank lines that belong to the value
		if next == len(text) {
			break
		}
		start := next
		line, next = lineAt(text, start)
		end = start + len(line)
	}
	return end
}
