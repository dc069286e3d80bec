// Package spell turns a word that is not valid into a message that says what is.
package spell

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hbollon/go-edlib"

	"github.com/prunelint/prunelint/internal/collect"
)

// Choose returns word if it is valid, and else the error of Unknown.
func Choose[T ~string](what, word string, valid []T) (T, error) {
	if slices.Contains(valid, T(word)) {
		return T(word), nil
	}
	return "", Unknown(what, word, valid)
}

// Unknown says that word is no valid what, suggests the nearest, and lists them all.
func Unknown[T ~string](what, word string, valid []T) error {
	names := collect.Map(valid, func(name T) string { return string(name) })
	if nearest := Nearest(word, valid); nearest != "" {
		return fmt.Errorf("unknown %s %q: did you mean %q? (valid: %s)", what, word, nearest, strings.Join(names, ", "))
	}
	return fmt.Errorf("unknown %s %q (valid: %s)", what, word, strings.Join(names, ", "))
}

// Nearest returns the valid word that word is most like, or "" if it is like none.
func Nearest[T ~string](word string, valid []T) T {
	const shortestPrefix = 3
	var nearest T
	word = strings.ToLower(word)
	best := -1
	for _, candidate := range valid {
		name := strings.ToLower(string(candidate))
		if len(word) > 4*len(name) {
			continue
		}
		d := Distance(word, name)
		similar := d <= max(len(word), len(name))/3 ||
			min(len(word), len(name)) >= shortestPrefix && (strings.HasPrefix(name, word) || strings.HasPrefix(word, name))
		if similar && (best < 0 || d < best) {
			nearest, best = candidate, d
		}
	}
	return nearest
}

// Distance counts the insertions, deletions, changes and swaps of neighbours
// that turn a into b.
func Distance(a, b string) int {
	for a != "" && b != "" && a[0] == b[0] { // the keys of one tool share a long start
		a, b = a[1:], b[1:]
	}
	return edlib.OSADamerauLevenshteinDistance(a, b)
}
