package fixers

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// Change is a set of edits that are made together or not at all.
type Change struct {
	// Place is where the edits' paths start. It may lie in a string that holds
	// YAML, such as an inline patch. Its File is not used.
	Place object.Place
	Edits []object.Edit
	// Target is the object that the edits are for. [Text] does not need it.
	Target *object.Object
}

// Text applies changes to a YAML or JSON file by splicing its text, and checks
// that the result reads as the edits say. Everything else stays byte for byte.
// refused[i] says why changes[i] was not made, or is nil.
//
// Places refer to data as it is given. Changes at one place are made in order,
// so a list index in one counts what the earlier ones left.
func Text(data []byte, changes ...Change) (out []byte, refused []error) {
	refused = make([]error, len(changes))
	text := string(yamlfile.ToUTF8(data))
	file := yamlfile.Open(data)
	lossless := bytes.Equal(yamlfile.EncodeLike(data, []byte(text)), data)
	byDoc := map[int][]request{}
	for i, change := range changes {
		switch place := change.Place; {
		case len(change.Edits) == 0:
		case !lossless:
			refused[i] = errors.New("the file is not valid UTF-16")
		case len(file.Docs) == 1 && file.Docs[0].Err != nil:
			refused[i] = file.Docs[0].Err
		case place.Line > 0:
			refused[i] = fmt.Errorf("the text at line %d is not plain YAML or JSON", place.Line)
		case place.Doc < 0 || place.Doc >= len(file.Docs):
			refused[i] = fmt.Errorf("the file has no document %d", place.Doc+1)
		default:
			byDoc[place.Doc] = append(byDoc[place.Doc], request{change, len(place.At.Steps()), &refused[i]})
		}
	}
	var edited strings.Builder
	house, done := houseStyle(file, text), 0
	for _, index := range slices.Sorted(maps.Keys(byDoc)) {
		doc := file.Docs[index]
		edited.WriteString(text[done:doc.Start])
		edited.WriteString(editDocument(text[doc.Start:doc.End], doc.Line, house, byDoc[index]))
		done = doc.End
	}
	if !slices.Contains(refused, nil) {
		return data, refused
	}
	edited.WriteString(text[done:])
	return yamlfile.EncodeLike(data, []byte(edited.String())), refused
}

// request is a change on its way through a document.
type request struct {
	Change
	depth   int
	refused *error
}

// editDocument makes the changes in as few passes as it can: places of one
// depth cannot overlap, so they share a pass, and the deepest go first because
// an edit higher up may move them.
func editDocument(text string, line int, house style, requests []request) string {
	doc, err := openDocument(text)
	if err != nil {
		if broken, ok := errors.AsType[*yamlfile.Error](err); ok {
			err = &yamlfile.Error{Line: broken.Line + line - 1, Reason: broken.Reason}
		}
		refuse(requests, fmt.Errorf("the document cannot be read: %w", err))
		return text
	}
	e := editor{doc: doc, house: house, retries: max(leastRetries, retriedBytes/(len(text)+1))}
	slices.SortStableFunc(requests, func(a, b request) int { return cmp.Compare(b.depth, a.depth) })
	for _, level := range collect.GroupBy(requests, func(r request) int { return r.depth }) {
		e.attempt(level)
	}
	return e.doc.raw
}

// These bound the passes that go into finding which of a document's changes failed its check.
const leastRetries, retriedBytes = 64, 32 << 20

var errUnsafe = errors.New("the text around the field is laid out so that the edit would change something else")

type editor struct {
	doc     *document
	house   style
	retries int
}

// attempt makes the requests together, or else each half of them.
func (e *editor) attempt(requests []request) {
	targets := e.doc.prepare(requests)
	requests = collect.Filter(requests, func(r request) bool { return *r.refused == nil })
	switch edited := e.doc.rewrite(targets, e.house); {
	case edited != nil:
		e.doc = edited
	case len(requests) == 1 || e.retries <= 0:
		refuse(requests, errUnsafe)
	default:
		e.retries -= 2
		e.attempt(requests[:len(requests)/2])
		e.attempt(requests[len(requests)/2:])
	}
}

func refuse(requests []request, err error) {
	for _, r := range requests {
		*r.refused = err
	}
}
