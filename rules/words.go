package rules

import "strings"

// maxRelated bounds the related places of one finding.
const maxRelated = 5

// listed joins words as a sentence does: "a, b and c".
func listed(words []string, conjunction string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}
