// Package wildcard matches paths as Argo CD's file filters do: a star also
// matches slashes, and braces list alternatives.
package wildcard

import (
	"regexp"
	"slices"
	"strings"
)

// Matcher compiles a pattern. Matching takes linear time whatever the pattern,
// and a malformed one matches nothing.
func Matcher(pattern string) func(name string) bool {
	var b strings.Builder
	braces, inClass := 0, false
	for i, c := range pattern {
		switch {
		case inClass && c == '!' && pattern[i-1] == '[':
			b.WriteByte('^')
		case inClass || c == '[':
			inClass = c != ']'
			b.WriteRune(c)
		case c == '*':
			b.WriteString(".*")
		case c == '?':
			b.WriteByte('.')
		case c == '{':
			braces++
			b.WriteString("(?:")
		case c == '}' && braces > 0:
			braces--
			b.WriteByte(')')
		case c == ',' && braces > 0:
			b.WriteByte('|')
		default:
			b.WriteString(regexp.QuoteMeta(string(c)))
		}
	}
	expression, err := regexp.Compile("^(?:" + b.String() + ")$")
	if err != nil {
		return func(string) bool { return false }
	}
	return expression.MatchString
}

// Candidates narrows sorted names to those that begin as pattern does.
func Candidates(names []string, pattern string) []string {
	prefix := pattern
	if i := strings.IndexAny(pattern, `*?[{\`); i >= 0 {
		prefix = pattern[:i]
	}
	start, _ := slices.BinarySearch(names, prefix)
	end, _ := slices.BinarySearch(names, prefix+"\xff")
	return names[start:end]
}
