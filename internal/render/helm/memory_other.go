//go:build !linux || race

package helm

// capMemory leaves the limit to the watchdog: this system has no such cap, or
// the race detector needs the room.
func capMemory(size) {}
