package yamlfile

import (
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/prunelint/prunelint/internal/object"
)

// Sets reports whether the manifest, strategic-merge patch or JSON patch at
// patch writes a value at path, and returns the place that does. Deleting, as
// with a null, is not writing. List indexes are taken as they are.
//
// In a JSON patch the place lies under an operation's value, or else is its
// path: for one that copies or moves there, or writes only a part below path.
func (f *File) Sets(patch object.Place, path object.Path) (at object.Place, ok bool) {
	if patch.Line > 0 {
		return object.Place{}, false
	}
	root, rest := f.outline(patch.Doc, patch.At, inSchema(patch.At+path))
	if root == nil {
		return object.Place{}, false
	}
	_, n, rest := follow(root, rest)
	if target(n).Kind == yaml.ScalarNode {
		if _, root, rest = f.descend(n, rest); root == nil {
			return object.Place{}, false
		}
		_, n, rest = follow(root, rest)
	}
	if rest != "" {
		return object.Place{}, false
	}
	if n = target(n); n.Kind != yaml.SequenceNode {
		return patch.Below(path), holds(n, path)
	}
	below, ok := operationsSet(n.Content, path)
	return patch.Below(below), ok
}

func holds(n *yaml.Node, path object.Path) bool {
	_, value, rest := follow(n, path)
	if value = target(value); rest != "" || value.Kind != yaml.ScalarNode {
		return rest == ""
	}
	v, _ := scalarValue(value)
	return v.Exists()
}

// operationsSet finds the last operation of a JSON patch that decides path.
func operationsSet(operations []*yaml.Node, path object.Path) (object.Path, bool) {
	for i, operation := range slices.Backward(operations) {
		op, at := field(operation, "op"), object.Path("").Index(i)
		rest, relation := relate(field(operation, "path"), path)
		_, value := Lookup(operation, "value")
		switch {
		case relation == unrelated || op == "test" || op == "":
		case op == "remove":
			if relation == covers {
				return "", false
			}
		case relation == inside || value == nil: // copy and move have no value
			return at.Key("path"), true
		case holds(value, rest):
			return at.Key("value") + rest, true
		case relation == covers:
			return "", false
		}
	}
	return "", false
}

func field(mapping *yaml.Node, name string) string {
	if _, value := Lookup(mapping, name); value != nil {
		return target(value).Value
	}
	return ""
}

// relation is how a JSON pointer lies to a path.
type relation uint8

const (
	unrelated relation = iota
	covers             // the pointer is the path or an ancestor
	mayCover           // the same, if the item that it appends is the path's
	inside             // the pointer lies below the path
)

// relate also returns what is left of path below the pointer.
func relate(pointer string, path object.Path) (object.Path, relation) {
	found := covers
	for _, token := range object.PointerTokens(pointer) {
		if path == "" {
			return "", inside
		}
		var step object.Step
		switch step, path = path.Cut(); {
		case step.IsIndex && token == "-":
			found = mayCover
		case step.IsIndex && token != strconv.Itoa(step.Index), !step.IsIndex && token != step.Key:
			return "", unrelated
		}
	}
	return path, found
}
