//go:build e2e

// Package charts compares prunelint's render of charts with Helm's.
package charts

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/prunelint/prunelint/e2e"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

var folder = flag.String("charts", "", "the `folder` whose charts are compared, in place of those in testdata")

func TestMain(m *testing.M) {
	helm.ServeIfWorker()
	m.Run()
}

func listed(objects []object.Object) []string {
	var lines []string
	for _, o := range objects {
		lines = append(lines, o.Origin.Template+" "+o.Body.String())
	}
	slices.Sort(lines)
	return lines
}

// TestParity leaves out the charts that Helm cannot render offline with their
// default values. A chart that uses chance or the clock differs by design.
func TestParity(t *testing.T) {
	program := e2e.Need(t, "helm")
	renderer := helm.NewRenderer()
	defer renderer.Close()
	if *folder == "" {
		*folder = t.TempDir()
		archive, err := txtar.ParseFile("testdata/charts.txtar")
		if err == nil {
			err = txtar.Write(archive, *folder)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	found, err := filepath.Glob(filepath.Join(*folder, "*", "Chart.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	charts, objects := 0, 0
	for _, file := range found {
		dir := filepath.Dir(file)
		template := exec.Command(program, "template", "r", dir, "--include-crds", "--skip-schema-validation")
		template.Env = []string{"HOME=" + t.TempDir()}
		stdout, stderr, status := e2e.Try(t, template)
		if status != 0 {
			t.Logf("Helm does not render %s: %.120s", dir, strings.TrimSpace(stderr))
			continue
		}
		want := listed(yamlfile.Read("output", []byte(stdout), yamlfile.Options{Included: true}).Objects)
		batch := renderer.Render(t.Context(), os.DirFS(*folder), helm.Release{Chart: filepath.Base(dir), Name: "r", TemplateOnly: true, KnowsAPIs: true}, nil)
		if got := listed(batch.Objects); !slices.Equal(got, want) || len(batch.Gaps)+len(batch.Faults) > 0 {
			t.Errorf("%s: got %q with %v %v, want %q", dir, got, batch.Gaps, batch.Faults, want)
		}
		charts, objects = charts+1, objects+len(want)
	}
	if t.Logf("compared %d objects of %d charts, out of %d", objects, charts, len(found)); objects == 0 {
		t.Error("nothing was compared")
	}
}
