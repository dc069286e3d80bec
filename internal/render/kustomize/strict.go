package kustomize

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// oddity is text that kubectl may read otherwise than kustomize, which cuts a file at each
// line that begins with --- and reads one document of each piece.
type oddity struct {
	line          int
	cause, remedy string
}

// findOddity returns the first in a file. Its line is 0 if there is none.
func findOddity(data []byte, docs []yamlfile.Document) oddity {
	n := 0
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\uFEFF"))) {
		n++
		line = bytes.TrimRight(line, "\r\n")
		rest, separates := bytes.CutPrefix(line, []byte("---"))
		switch after := bytes.TrimLeft(rest, " \t"); {
		case len(line) == 0:
		case !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0:
			return oddity{n, "is not in UTF-8", "Save it as UTF-8."}
		case slices.ContainsFunc(line, func(c byte) bool { return c < ' ' && c != '\t' || c == 0x7f }):
			return oddity{n, "has a control character", "Remove the character."}
		case line[0] == '\t' && !docs[0].JSON:
			return oddity{n, "has a line that begins with a tab", "Indent it with spaces."}
		case line[0] == '%', bytes.HasPrefix(line, []byte("...")):
			return oddity{n, "has a YAML directive or end marker", "Remove that line."}
		case separates && len(after) > 0 && (after[0] != '#' || rest[0] == '#'):
			return oddity{n, "has more on the line of a ---", "Give the --- a line of its own."}
		}
	}
	if docs[0].JSON && (len(docs) > 1 || bytes.Contains(data, []byte(`\`))) {
		return oddity{docs[0].Line, "is JSON that is not also YAML", "Write it as YAML, with --- between the objects."}
	}
	return oddity{}
}

// checkText puts an odd file to kustomize's own reader, which is too slow for all. It reports
// a file that the reader refuses, and drops the objects that it passes over.
func (m *manifests) checkText(file string, data []byte, docs []yamlfile.Document) {
	if len(docs) == 0 {
		return
	}
	odd := findOddity(data, docs)
	if odd.line == 0 {
		return
	}
	var read manifests
	if err := guarded(func() error {
		nodes, err := (&kio.ByteReader{Reader: bytes.NewReader(data), OmitReaderAnnotations: true}).Read()
		if len(nodes) >= len(docs) {
			read.docs = m.docs
			return err
		}
		for _, node := range nodes {
			read.add(node.YNode(), object.Place{})
		}
		return err
	}); err != nil {
		fault(odd.remedy, "The file %s, which kustomize refuses.", odd.cause).addTo(&m.problems, object.Place{File: file, Line: odd.line})
		return
	}
	seen := collect.Set(read.docs, document.identity)
	m.docs = slices.DeleteFunc(m.docs, func(doc document) bool { return !seen[doc.identity()] })
}

func (d document) identity() (id [3]string) {
	if root := yaml.NewRNode(d.node); d.node.Kind == yaml.MappingNode {
		id = [3]string{scalarAt(root, "kind"), scalarAt(root, "metadata", "namespace"), scalarAt(root, "metadata", "name")}
	}
	return id
}

// isBrokenJSON reports whether a patch begins as JSON and is none, which kustomize refuses.
func isBrokenJSON(text []byte) bool { return bytes.HasPrefix(text, []byte("[")) && !json.Valid(text) }

// checkKeys reports a key below the top level that is no string, or a number that is not
// finite, as kustomize cannot turn its object into JSON.
func checkKeys(root *yaml.Node, at object.Place, problems *object.Batch) {
	for i := 1; i < len(root.Content); i += 2 {
		if n, what, is := notJSON(root.Content[i]); n != nil {
			fault("Put the "+what+" in quotes.", "The %s %q is not %s, which kustomize refuses.", what, n.Value, is).
				addTo(problems, at.Below(object.At(root.Content[i-1].Value)))
			return
		}
	}
}

func notJSON(n *yaml.Node) (odd *yaml.Node, what, is string) {
	if number := strings.TrimLeft(n.Value, "+-"); (strings.EqualFold(number, ".inf") || strings.EqualFold(number, ".nan")) && n.ShortTag() == yaml.NodeTagFloat {
		return n, "value", "a finite number"
	}
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			if tag := child.ShortTag(); tag != yaml.NodeTagString && tag != yaml.MergeTag {
				return child, "key", "a string"
			}
		} else if odd, what, is = notJSON(child); odd != nil {
			return odd, what, is
		}
	}
	return nil, "", ""
}
