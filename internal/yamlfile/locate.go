package yamlfile

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/prunelint/prunelint/internal/object"
)

// Span is a stretch of text. Lines and columns count from 1, columns count code
// points, and EndColumn is the first column after the span.
type Span struct {
	Line, Column, EndLine, EndColumn int
}

// Locate returns a span, within one line, for the deepest part of p.At that
// exists, and whether that is all of it. It marks a key with its scalar value,
// the key alone of a map or list, and an object's name.
//
// The path may lead into a string that holds YAML. If that has several
// documents, an index chooses one.
func (f *File) Locate(p object.Place) (span Span, exact bool) {
	if p.Line > 0 {
		return f.lineSpan(p.Line), p.Line <= len(f.lines().starts)
	}
	if p.Doc < 0 || p.Doc >= len(f.Docs) {
		return f.lineSpan(1), false
	}
	root, path := f.outline(p.Doc, p.At, inSchema(p.At))
	if root == nil {
		return f.lineSpan(f.Docs[p.Doc].contentLine()), false
	}
	return f.locate(root, path)
}

// follow walks as far along path as it can. The key is nil for a list item.
func follow(root *yaml.Node, path object.Path) (key, value *yaml.Node, rest object.Path) {
	for value, rest = root, path; rest != ""; {
		step, after := rest.Cut()
		if list := target(value); step.IsIndex {
			if list.Kind != yaml.SequenceNode || step.Index < 0 || step.Index >= len(list.Content) {
				break
			}
			key, value = nil, list.Content[step.Index]
		} else {
			k, v := Lookup(value, step.Key)
			if k == nil {
				break
			}
			key, value = k, v
		}
		rest = after
	}
	return key, value, rest
}

func (f *File) locate(root *yaml.Node, path object.Path) (Span, bool) {
	key, value, rest := follow(root, path)
	if rest != "" {
		if inner, root, rest := f.descend(value, rest); root != nil {
			span, exact := inner.locate(root, rest)
			if span, ok := f.outward(target(value), inner, span); ok {
				return span, exact
			}
			return f.entrySpan(key, value), exact
		}
	}
	if key == nil {
		key, value = headline(value)
	}
	return f.entrySpan(key, value), rest == ""
}

// descend parses a string that holds a map or list, and returns its root with
// what is left of path.
func (f *File) descend(scalar *yaml.Node, path object.Path) (inner *File, root *yaml.Node, rest object.Path) {
	if scalar = target(scalar); scalar.Kind != yaml.ScalarNode || !strings.ContainsAny(scalar.Value, ":[") {
		return nil, nil, path
	}
	inner = f.inline.Get(scalar, func() *File { return Open([]byte(scalar.Value)) })
	doc, rest := inner.Choose(path)
	if doc < len(inner.Docs) {
		if root, err := inner.Root(doc); err == nil && root.Kind != yaml.ScalarNode {
			return inner, root, rest
		}
	}
	return nil, nil, path
}

// Choose splits a path into a string's YAML, f, into a document and the path
// within that: the first step is the document's index if there are several.
func (f *File) Choose(path object.Path) (doc int, rest object.Path) {
	if len(f.Docs) > 1 && path != "" {
		if step, rest := path.Cut(); step.IsIndex && step.Index >= 0 {
			return step.Index, rest
		}
	}
	return 0, path
}

// outward moves a span from the YAML that a scalar holds to the file. It works
// where the marked line, or its start, stands in the file as it is.
func (f *File) outward(scalar *yaml.Node, inner *File, span Span) (Span, bool) {
	start := inner.lines().Offset(span.Line, span.Column)
	marked := inner.text[start:inner.lines().Offset(span.EndLine, span.EndColumn)]
	pos := f.Content(scalar)
	if scalar.Style&yaml.LiteralStyle != 0 {
		header, _ := f.lines().position(pos)
		line := header + span.Line
		if indent, ok := strings.CutSuffix(f.Line(line), inner.Line(span.Line)); ok {
			return Span{line, span.Column + len(indent), line, span.EndColumn + len(indent)}, true
		}
	}
	// Take the same occurrence of the marked text as in the value.
	written := f.text[pos:f.End(scalar)]
	if marked == "" || strings.Count(written, marked) != strings.Count(inner.text, marked) {
		return Span{}, false
	}
	before := strings.Count(inner.text[:start], marked)
	pieces := strings.SplitN(written, marked, before+2)
	end := pos + len(written) - len(pieces[len(pieces)-1])
	return f.lines().Span(end-len(marked), end), true
}

// headline returns the entry that stands for a map with no key of its own: an
// object's name, else its kind, else the first entry.
func headline(n *yaml.Node) (key, value *yaml.Node) {
	if n.Kind == yaml.SequenceNode && n.Style&yaml.FlowStyle == 0 && len(n.Content) > 0 {
		return headline(n.Content[0])
	}
	if n.Kind != yaml.MappingNode || len(n.Content) == 0 {
		return nil, n
	}
	_, metadata := Lookup(n, "metadata")
	for _, name := range []string{"name", "generateName"} {
		if key, value = Lookup(metadata, name); key != nil {
			return key, value
		}
	}
	if key, value = Lookup(n, "kind"); key != nil && (metadata != nil || n.Column == 1) {
		return key, value
	}
	return n.Content[0], n.Content[1]
}

func (f *File) entrySpan(key, value *yaml.Node) Span {
	if key == nil {
		return f.lines().Span(f.Start(value), f.End(value))
	}
	isLeaf := len(value.Content) == 0 && value.Style&blockStyles == 0 && !IsEmpty(value)
	if isLeaf && value.Line == key.Line {
		return f.lines().Span(f.Start(key), f.End(value))
	}
	return f.lines().Span(f.Start(key), f.End(key))
}

func (f *File) lineSpan(n int) Span {
	line := strings.TrimRight(f.Line(n), " \t")
	indent := len(line) - len(strings.TrimLeft(line, " \t"))
	return Span{n, indent + 1, n, utf8.RuneCountInString(line) + 1}
}
