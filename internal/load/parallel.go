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
// is joined by helpers as they come free.
func (p pool) each(n int, do func(i int)) {
	var next atomic.Int64
	var helpers sync.WaitGroup
	take := func() (int, bool) {
		i := int(next.Add(1)) - 1
		return i, i < n
	}
	for i, ok := take(); ok; i, ok = take() {
		for spare := n - 1 - i; spare > 0 && p.acquire(); spare-- {
			helpers.Go(func() {
				defer func() { <-p }()
				for i, ok := take(); ok; i, ok = take() {
					do(i)
				}
			})
		}
		do(i)
	}
	helpers.Wait()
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

// memo computes each key's value once. The zero value is ready for concurrent use.
type memo[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]*memoEntry[V]
}

type memoEntry[V any] struct {
	once  sync.Once
	value V
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	m.mu.Lock()
	entry := m.entries[key]
	if entry == nil {
		if m.entries == nil {
			m.entries = map[K]*memoEntry[V]{}
		}
		entry = new(memoEntry[V])
		m.entries[key] = entry
	}
	m.mu.Unlock()
	entry.once.Do(func() { entry.value = compute() })
	return entry.value
}
