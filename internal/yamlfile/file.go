// Package yamlfile turns YAML and JSON text into objects, as kubectl reads them,
// and finds the text that a path into an object came from.
package yamlfile

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/prunelint/prunelint/internal/memo"
)

// File is a file's text, split into documents. It is not safe for concurrent use.
type File struct {
	// Docs is indexed by object.Place.Doc. In a File from Open, only Root fills
	// in Node and Err.
	Docs []Document

	text   string
	index  memo.Value[*Lines]
	budget aliasBudget
	// outlines keeps the nodes of the large parts that have been parsed, and of
	// recent, the small part that was used last.
	outlines memo.Map[part, *yaml.Node]
	recent   part
	// lists keeps the items of list documents, and inline the strings that have been read as YAML.
	lists  memo.Map[int, []Document]
	inline memo.Map[*yaml.Node, *File]
}

// Open splits data into documents and parses none until it is needed.
func Open(data []byte) *File {
	if isTooLarge(data) {
		return &File{Docs: []Document{{Err: &Error{1, tooLarge}, Line: 1}}}
	}
	text := decodeLines(data)
	return &File{Docs: slices.Collect(split(text)), text: text}
}

// Parse parses every document of data. A document that is broken, or past a
// limit, has an Err and leaves the others whole.
func Parse(data []byte) *File {
	f := Open(data)
	for i := range f.Docs {
		_, _ = f.Root(i) // kept in Docs
	}
	return f
}

// Root returns the root node of Docs[i].
func (f *File) Root(i int) (*yaml.Node, error) {
	doc := &f.Docs[i]
	if doc.Node == nil && doc.Err == nil {
		var err *Error
		if doc.Node, err = doc.parse(&f.budget); err != nil {
			doc.Err = err
		}
	}
	return doc.Node, doc.Err
}

// Line returns line n, from 1, without its line end; "" if there is none.
func (f *File) Line(n int) string { return f.lines().line(n) }

// Text returns the text that offsets refer to: ToUTF8's, with lone CRs as LFs.
func (f *File) Text() string { return f.text }

func (f *File) lines() *Lines {
	return f.index.Get(func() *Lines { return NewLines(f.text) })
}
