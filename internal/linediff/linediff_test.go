package linediff

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEditsAreRightAndShortest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() []string {
		lines := make([]string, random.IntN(12))
		for i := range lines {
			lines[i] = string("abc"[random.IntN(3)])
		}
		return lines
	}
	for range 5000 {
		old, now := text(), text()
		got, kept := slices.Clone(old), len(old)
		for _, e := range slices.Backward(Edits(old, now)) {
			got = slices.Replace(got, e.OldStart, e.OldEnd, now[e.NewStart:e.NewEnd]...)
			kept -= e.OldEnd - e.OldStart
		}
		if want := mostInCommon(old, now); !slices.Equal(got, now) || kept != want {
			t.Fatalf("from %s to %s: got %s, keeping %d lines of a possible %d", old, now, got, kept, want)
		}
	}
}

func mostInCommon(a, b []string) int {
	row := make([]int, len(b)+1)
	for _, line := range a {
		above := slices.Clone(row)
		for j := range b {
			if row[j+1] = max(row[j], above[j+1]); line == b[j] {
				row[j+1] = above[j] + 1
			}
		}
	}
	return row[len(b)]
}
