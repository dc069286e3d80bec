package render

import (
	"fmt"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/resolve"
)

func TestABuildThatIsCutShortHasTheFilesThatItNames(t *testing.T) {
	pod := []byte("apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n")
	for i := range 20_000 { // too many to merge
		pod = fmt.Appendf(pod, "  - {name: c%d}\n", i)
	}
	fsys := fstest.MapFS{
		"app/kustomization.yaml":   {Data: []byte("resources: [../base, late.yaml, missing.yaml]\nhelmCharts: [{name: db}]")},
		"app/late.yaml":            {},
		"app/charts/db/Chart.yaml": {},
		"base/kustomization.yaml":  {Data: []byte("{resources: [pod.yaml], patches: [{path: pod.yaml}]}")},
		"base/pod.yaml":            {Data: pod},
	}
	tree, err := repo.FromFS(fsys)
	if err != nil {
		t.Fatal(err)
	}
	runner := &Runner{Resolver: resolve.New(tree, resolve.Options{})}
	got := Kustomize{Dir: "app"}.Render(t.Context(), runner.In(runner.Resolver.Work))
	if len(got.Faults) != 1 || !got.Faults[0].CutShort || !slices.Equal(got.Files, tree.Files) {
		t.Errorf("got %+v", got)
	}
}
