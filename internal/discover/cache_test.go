package discover

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/prunelint/prunelint/internal/cache"
	"github.com/prunelint/prunelint/internal/config"
	"github.com/prunelint/prunelint/internal/fixture"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/repo"
)

// dump writes all that rules can learn from a graph.
func dump(g *graph.Graph) string {
	var b strings.Builder
	b.WriteString(describe(g))
	for _, app := range g.Apps {
		fmt.Fprintln(&b, app.Name, app.Files, app.Gaps)
		for _, n := range app.Nodes {
			fmt.Fprintln(&b, n.Body, n.Origin)
		}
	}
	return b.String()
}

func loadFiles(t *testing.T, files fstest.MapFS, opts Options) *graph.Graph {
	t.Helper()
	tree, err := repo.FromFS(files)
	if err != nil {
		t.Fatal(err)
	}
	if file := files[config.FileName]; file != nil {
		opts.Config, _ = config.Parse(config.FileName, file.Data, nil) // an edit may have broken it
	}
	g, err := Repository(t.Context(), tree, opts)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// disturb makes one change to files, and says which. What it removes it may bring back later.
func disturb(random *rand.Rand, files, original fstest.MapFS) string {
	pick := func(from fstest.MapFS) string { return slices.Sorted(maps.Keys(from))[random.IntN(len(from))] }
	if len(files) == 0 {
		maps.Copy(files, original)
	}
	name, other := pick(files), pick(original)
	beside := path.Join(path.Dir(other), path.Base(name))
	if files[name].Mode != 0 {
		beside = name // elsewhere a link may lead to itself, which a MapFS follows forever
	}
	switch text := string(files[name].Data); random.IntN(8) {
	case 0:
		delete(files, name)
		return "delete " + name
	case 1:
		files[beside] = files[name]
		if beside != name {
			delete(files, name)
		}
		return "move " + name + " to " + beside
	case 2:
		files[beside] = files[name]
		return "copy " + name + " to " + beside
	case 3:
		maps.Copy(files, original)
		return "restore all"
	case 4:
		lines := strings.SplitAfter(text, "\n")
		i := random.IntN(len(lines))
		files[name] = &fstest.MapFile{Data: []byte(strings.Join(slices.Delete(lines, i, i+1), ""))}
		return fmt.Sprintf("drop line %d of %s", i+1, name)
	case 5:
		if name != other && files[other] != nil && files[other].Mode == 0 {
			files[name] = &fstest.MapFile{Data: []byte(strings.Repeat("../", strings.Count(name, "/")) + other), Mode: fs.ModeSymlink}
		}
		return "link " + name + " to " + other
	default:
		files[name] = &fstest.MapFile{Data: []byte(strings.Replace(text, "name: ", fmt.Sprint("name: x", random.IntN(10)), 1)), Mode: files[name].Mode}
		return "edit " + name
	}
}

func TestCachedEqualsUncached(t *testing.T) {
	t.Setenv(cache.DirVariable, t.TempDir())
	renderer := helm.NewRenderer()
	defer renderer.Close()
	cases := slices.Concat(fixture.Glob(t, "testdata/*.txtar"), fixture.Glob(t, "testdata/cache/*.txtar"))
	for seed, c := range cases {
		original := fixture.FS(c.Archive)
		delete(original, "want")
		files, random, steps := maps.Clone(original), rand.New(rand.NewPCG(uint64(seed), 0)), 8
		if strings.Contains(c.File, "cache") {
			steps = 300
		}
		var done []string
		for range steps {
			kept := cache.Open("/" + c.File)
			got, want := dump(loadFiles(t, files, Options{Helm: renderer, Cache: kept})), dump(loadFiles(t, files, Options{Helm: renderer}))
			if kept.Close(); got != want {
				t.Fatalf("%s, after: %s\ncached:\n%s\nuncached:\n%s", c.File, strings.Join(done, "; "), got, want)
			}
			done = append(done, disturb(random, files, original))
		}
	}
}

// The function's calls show which kustomizations were built.
func TestOnlyWhatChangedIsRenderedAgain(t *testing.T) {
	t.Setenv(cache.DirVariable, t.TempDir())
	files := fstest.MapFS{}
	for _, name := range []string{"east", "west"} {
		files[name+"/kustomization.yaml"] = &fstest.MapFile{Data: []byte("resources: [map.yaml]\ntransformers: [function.yaml]\n")}
		files[name+"/map.yaml"] = &fstest.MapFile{Data: []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}")}
		files[name+"/function.yaml"] = &fstest.MapFile{Data: []byte(`{apiVersion: prunelint/v1, kind: Prunelint, metadata: {name: f, annotations: {config.kubernetes.io/function: "exec: {path: prunelint}"}}}`)}
	}
	built := func() []string {
		calls, kept := make(chan string, 10), cache.Open("/repository")
		defer kept.Close()
		loadFiles(t, files, Options{Cache: kept, Function: func(_ object.Value, objects []object.Object) error {
			calls <- objects[0].Name
			return nil
		}})
		var names []string
		for len(calls) > 0 {
			names = append(names, <-calls)
		}
		slices.Sort(names)
		return names
	}
	cold, warm := built(), built()
	files["west/map.yaml"] = &fstest.MapFile{Data: []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: edited}}")}
	if got := fmt.Sprint(cold, warm, built()); got != "[east west] [] [edited]" {
		t.Errorf("built when cold, warm and after an edit: %s", got)
	}
}
