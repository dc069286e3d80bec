// Package linediff finds the fewest lines that differ between two texts.
package linediff

import "slices"

// Edit replaces the old lines from OldStart up to OldEnd with new ones.
type Edit struct{ OldStart, OldEnd, NewStart, NewEnd int }

// searchDepth is the most changed lines that are weighed against each other at
// once. Memory grows with its square.
const searchDepth = 1500

// Edits returns the edits from old to now. The usual libraries give up on a
// shortest diff after a hundred lines and replace the unchanged ones between.
// A patch would then show those, and a finding on one would lose its place.
func Edits(old, now []string) (edits []Edit) {
	for x, y := 0, 0; x < len(old) || y < len(now); {
		steps, endX, endY := shortestEdits(old[x:], now[y:])
		for _, step := range slices.Backward(steps) {
			e := Edit{x + step.OldStart, x + step.OldEnd, y + step.NewStart, y + step.NewEnd}
			if last := len(edits) - 1; last >= 0 && edits[last].OldEnd == e.OldStart {
				edits[last].OldEnd, edits[last].NewEnd = e.OldEnd, e.NewEnd
			} else {
				edits = append(edits, e)
			}
		}
		x, y = x+endX, y+endY
	}
	return edits
}

// shortestEdits is Myers' algorithm. It returns edits of one line each, the last
// first, and how far they lead: to both ends, or as far as searchDepth allows.
func shortestEdits(old, now []string) (steps []Edit, endX, endY int) {
	// reach[d][i] is the furthest old line after i deletions and d-i insertions,
	// or -1 if the texts are too short for that.
	var reach [][]int
	// step returns where the last of those edits ends, and whether it deletes.
	step := func(d, i int) (x int, deletes bool) {
		x = -1
		if i < d && reach[d-1][i] >= 0 && reach[d-1][i]+d-2*i <= len(now) {
			x = reach[d-1][i]
		}
		if i > 0 && reach[d-1][i-1] >= max(x, 0) && reach[d-1][i-1] < len(old) {
			return reach[d-1][i-1] + 1, true
		}
		return x, false
	}
	depth, best := 0, 0
	for d := 0; d <= searchDepth && endX+endY < len(old)+len(now); d++ {
		reach = append(reach, make([]int, d+1))
		for i := range reach[d] {
			x := 0
			if d > 0 {
				x, _ = step(d, i)
			}
			y := x + d - 2*i
			for x >= 0 && x < len(old) && y < len(now) && old[x] == now[y] {
				x, y = x+1, y+1
			}
			if reach[d][i] = x; x >= 0 && x+y > endX+endY {
				depth, best, endX, endY = d, i, x, y
			}
		}
	}
	for d, i := depth, best; d > 0; d-- {
		x, deletes := step(d, i)
		if y := x + d - 2*i; deletes {
			steps, i = append(steps, Edit{x - 1, x, y, y}), i-1
		} else {
			steps = append(steps, Edit{x, x, y - 1, y})
		}
	}
	return steps, endX, endY
}
