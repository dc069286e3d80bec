package helm

import (
	"fmt"
	"strings"
	"testing"
)

func TestFailingTemplatesCostNoSecondRender(t *testing.T) {
	chart := files{"app/Chart.yaml": plainChart, "app/templates/z.yaml": soundTemplate + "{{/* runs first */}}"}
	for i := range 100 {
		chart[fmt.Sprintf("app/templates/%d.yaml", i)] = `kind: {{ required "a kind is needed" .Values.kind }}`
	}
	req := request{Release: Release{Chart: "app", Incomplete: true}, Limits: defaultLimits}
	req.Bundle, _ = (&gatherer{fsys: chart.fs(t), release: req.Release, limits: req.Limits}).gather()
	parses := 0
	batch := render(&req, func(p progress) {
		if p.File == "the templates of app" {
			parses++
		}
	})
	if parses != 1 || len(batch.Objects) != 1 || len(batch.Gaps) != 1 || len(batch.Faults) > 0 {
		t.Errorf("%d parses gave\n%s", parses, summary(batch))
	}
}

func TestADeadWorkerIsAFault(t *testing.T) {
	r := NewRenderer()
	defer r.Close()
	chart := files{"app/Chart.yaml": plainChart, "app/templates/a.yaml": soundTemplate}.fs(t)
	r.Render(t.Context(), chart, Release{Chart: "app"}, nil)
	worker := <-r.idle
	worker.kill()
	r.idle <- worker

	batch := r.Render(t.Context(), chart, Release{Chart: "app"}, nil)
	if len(batch.Faults) != 1 || !batch.Faults[0].CutShort || !batch.Transient || !strings.Contains(batch.Faults[0].Message, "worker process ended") {
		t.Errorf("got %+v", batch)
	}
	if batch = r.Render(t.Context(), chart, Release{Chart: "app"}, nil); len(batch.Objects) != 1 || batch.Transient {
		t.Errorf("the next worker gave %+v", batch)
	}
}
