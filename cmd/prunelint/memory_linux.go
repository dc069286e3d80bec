package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// useHugePages asks for them in as much of the heap as is filled next. Many systems give
// them only on request, and faults on small pages take a tenth of a warm run.
func useHugePages(size int) {
	_ = unix.Madvise(make([]byte, size), unix.MADV_HUGEPAGE) // the advice outlives the slice
	runtime.GC()
}
