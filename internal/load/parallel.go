package load

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// pool holds a token for each goroutine that may help the one that asks.
type pool chan struct{}

func newPool() pool { return make(pool, runtime.GOMAXPROCS(0)-1) }

// each calls do for 0 to n-1. Calls may nest: the caller always takes part, and
// is joined by workers as they come free.
func (p pool) each(n int, do func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	take := func() (int, bool) {
		i := int(next.Add(1)) - 1
		return i, i < n
	}
	for i, ok := take(); ok; i, ok = take() {
		for spare := n - 1 - i; spare > 0 && p.acquire(); spare-- {
			workers.Go(func() {
				defer func() { <-p }()
				for i, ok := take(); ok; i, ok = take() {
					do(i)
				}
			})
		}
		do(i)
	}
	workers.Wait()
}

func (p pool) acquire() bool {
	select {
	case p <- struct{}{}:
		return true
	default:
		return false
	}
}

// collect maps items in parallel, and keeps their order.
func collect[T, R any](p pool, items []T, do func(T) R) []R {
	results := make([]R, len(items))
	p.each(len(items), func(i int) { results[i] = do(items[i]) })
	return results
}
