package rules

import (
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/deployer"
)

// maxRelated bounds the related places of one finding.
const maxRelated = 5

// sentence turns a clause into one. A program's name keeps its case.
func sentence(clause string) string {
	first, _, _ := strings.Cut(clause, " ")
	if !slices.Contains(deployer.Names(), first) {
		clause = strings.ToUpper(clause[:1]) + clause[1:]
	}
	return clause + "."
}

// listed joins words as a sentence does: "a, b and c".
func listed(words []string, conjunction string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}
