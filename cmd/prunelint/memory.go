package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// softMemoryLimit keeps garbage from taking a run past 1 GiB. One that needs
// more still gets it.
const softMemoryLimit = 700 << 20

// firstCycle is the GOGC at which the collector starts with a heap of firstHeap.
// Collecting a smaller one takes a fifth of a warm run. It takes someFiles to fill it.
const firstCycle, firstHeap, someFiles = 3200, 128 << 20, 1000

var tuned sync.Once

// tuneCollector prepares for the first input, and leaves alone what the user has set.
func tuneCollector(files int) {
	tuned.Do(func() {
		if limitMemory(softMemoryLimit); os.Getenv("GOGC") != "" {
			return
		}
		if files > someFiles && files <= manyFiles {
			useHugePages(firstHeap)
		}
		usual := debug.SetGCPercent(firstCycle)
		runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	})
	if files > manyFiles {
		holdMemory(maxHastened)
	}
}

func limitMemory(limit int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(limit)
	}
}

// While more than manyFiles are loaded, the heap briefly holds as much again as the graph,
// and the collector would let it reach twice that. loadingLimit keeps such a run within 200 MiB.
const manyFiles, loadingLimit, maxHastened = 10_000, 160 << 20, 6

// holdMemory keeps to loadingLimit until that has hastened some collections, since
// a heap that stays near it would keep the collector busy.
func holdMemory(mayHasten int) {
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/goal:bytes"}}
	if metrics.Read(heap); heap[1].Value.Uint64() < 2*heap[0].Value.Uint64() {
		mayHasten--
	}
	if mayHasten < 0 {
		limitMemory(softMemoryLimit)
		return
	}
	limitMemory(loadingLimit)
	runtime.AddCleanup(new([64]byte), holdMemory, mayHasten)
}
