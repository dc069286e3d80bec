package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/prunelint/prunelint/internal/engine"
	"github.com/prunelint/prunelint/internal/report"
)

func TestRelocateFindsALineAmongManyEdits(t *testing.T) {
	var merged, own strings.Builder
	for i := range 300 {
		fmt.Fprintf(&merged, "added %d\nkept %[1]d\n", i)
		fmt.Fprintf(&own, "kept %d\n", i)
	}
	file := func(text string) fstest.MapFS { return fstest.MapFS{"a.yaml": {Data: []byte(text)}} }
	at := func(line int) report.Location {
		return report.Location{File: "a.yaml", Line: line, Column: 6, EndLine: line, EndColumn: 9}
	}
	r := &report.Report{Findings: []report.Finding{{Location: at(300)}}}
	engine.Relocate(r, file(merged.String()), file(own.String()), map[string]string{"a.yaml": "a.yaml"})
	if got := r.Findings[0].Location; got != at(150) {
		t.Errorf("got %+v, want %+v", got, at(150))
	}
}
