// Package selector picks objects by text of the form Kind[.group]/[namespace/]name,
// or by their labels.
package selector

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// Selector matches objects. Each of its parts may be a glob. The kind may be
// any name that kubectl accepts, in any case. Without a group or a namespace it
// matches all of them; the namespace "-" matches only objects that have none.
type Selector struct {
	text                         string
	kind, group, namespace, name string
}

// Parse reads a selector.
func Parse(text string) (Selector, error) {
	parts := strings.Split(text, "/")
	if len(parts) < 2 || len(parts) > 3 || slices.Contains(parts, "") || parts[0][0] == '.' {
		return Selector{}, fmt.Errorf("%q is not a selector: write Kind[.group]/[namespace/]name, such as pvc/shop/orders", text)
	}
	for _, part := range parts {
		if _, err := path.Match(part, ""); err != nil {
			return Selector{}, fmt.Errorf("%q is not a selector: the pattern %q is malformed; close each [ with ]", text, part)
		}
	}
	s := Selector{text: text, name: parts[len(parts)-1]}
	s.kind, s.group, _ = strings.Cut(strings.ToLower(parts[0]), ".")
	if len(parts) == 3 {
		s.namespace = parts[1]
	}
	return s, nil
}

// String returns the text that was parsed.
func (s Selector) String() string { return s.text }

// Matches reports whether the selector covers an object.
func (s Selector) Matches(id object.ID) bool { return s.MatchesWith(id, kinds.Lookup) }

// MatchesWith is Matches with a kind's names taken from lookup, which may know
// the plural and short names that a CRD gives.
func (s Selector) MatchesWith(id object.ID, lookup func(object.GroupKind) kinds.Info) bool {
	return glob(s.name, id.Name) &&
		(s.namespace == "" || glob(s.namespace, id.Namespace) || s.namespace == "-" && id.Namespace == "") &&
		(s.group == "" || glob(s.group, id.Group)) &&
		(glob(s.kind, strings.ToLower(id.Kind)) || lookup(id.GroupKind).Named(s.kind))
}

// Of returns the text that selects exactly id.
func Of(id object.ID) string { return path.Join(id.GroupKind.String(), id.Namespace, id.Name) }

func glob(pattern, text string) bool {
	matched, _ := path.Match(pattern, text) // Parse checked the pattern
	return matched || pattern == text
}
