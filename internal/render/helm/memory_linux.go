//go:build !race

package helm

import "syscall"

// capMemory has the kernel refuse what a template could allocate between two
// looks of the watchdog.
func capMemory(limit size) {
	var rlimit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_DATA, &rlimit) == nil && rlimit.Cur > uint64(limit) {
		rlimit.Cur = uint64(limit)
		_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &rlimit) // the watchdog remains
	}
}
