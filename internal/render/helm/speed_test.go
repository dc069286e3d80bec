package helm

import (
	"flag"
	"os"
	"runtime/debug"
	"testing"
)

var charts = flag.String("charts", "", "a folder of charts to render")

// BenchmarkCharts does a worker's part in this process, where it can be profiled.
func BenchmarkCharts(b *testing.B) {
	entries, err := os.ReadDir(*charts)
	if err != nil {
		b.Skip("name a folder with -charts")
	}
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	for b.Loop() {
		for _, entry := range entries {
			req := request{Release: Release{Chart: entry.Name(), Incomplete: true}, Limits: defaultLimits}
			if _, err := Describe(os.DirFS(*charts), entry.Name()); err == nil {
				req.Bundle, _ = (&gatherer{fsys: os.DirFS(*charts), release: req.Release, limits: req.Limits}).gather()
				render(&req, func(progress) {})
			}
		}
	}
}
