package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/prunelint/prunelint/internal/fixture"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

var shared = NewRenderer()

func TestMain(m *testing.M) {
	ServeIfWorker()
	defer shared.Close()
	m.Run()
}

// files is a repository. A name that goes on below a .tgz is packed into it.
type files map[string]string

func (f files) fs(t *testing.T) fstest.MapFS {
	t.Helper()
	fsys, archives := fstest.MapFS{}, map[string]files{}
	for name, text := range f {
		if archive, inside, ok := strings.Cut(name, ".tgz/"); !ok {
			fsys[name] = &fstest.MapFile{Data: []byte(text)}
		} else if archives[archive] == nil {
			archives[archive] = files{inside: text}
		} else {
			archives[archive][inside] = text
		}
	}
	for name, inside := range archives {
		var packed bytes.Buffer
		zipper := gzip.NewWriter(&packed)
		entries := tar.NewWriter(zipper)
		for name, file := range inside.fs(t) {
			must(t, entries.WriteHeader(&tar.Header{Name: "chart/" + name, Size: int64(len(file.Data))}))
			_, err := entries.Write(file.Data)
			must(t, err)
		}
		must(t, entries.Close())
		must(t, zipper.Close())
		fsys[name+".tgz"] = &fstest.MapFile{Data: packed.Bytes()}
	}
	return fsys
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const plainChart = "apiVersion: v2\nname: app\nversion: 1.0.0\n"

func where(p object.Place) string {
	if p.Line > 0 {
		return strings.TrimSpace(fmt.Sprintf("%s:%d %s", p.File, p.Line, p.At))
	}
	return strings.TrimSpace(fmt.Sprintf("%s#%d %s", p.File, p.Doc, p.At))
}

// summary has a line for each object, gap and fault.
func summary(batch object.Batch) string {
	var b strings.Builder
	for _, o := range batch.Objects {
		fmt.Fprintf(&b, "%s %s at %s as %s", o, []string{"written", "templated", "generated"}[o.Origin.Form], where(o.Origin.Place), o.Origin.Template)
		if o.Origin.InstallOnly {
			b.WriteString(", install only")
		}
		if o.FreshName {
			b.WriteString(", fresh name")
		}
		for _, random := range o.Random {
			fmt.Fprintf(&b, ", random %s%v kept %t", random.Name, random.Labels, random.Kept)
		}
		b.WriteString([]string{"", ", dropped as not installing", ", dropped as already there"}[o.Dropped])
		if o.Premise.API != "" {
			fmt.Fprintf(&b, ", if %s", o.Premise)
		}
		if data := o.Get("data"); data.Exists() {
			fmt.Fprintf(&b, " %s", data)
		}
		b.WriteByte('\n')
	}
	for _, gap := range batch.Gaps {
		fmt.Fprintf(&b, "gap at %s: %s\n", where(gap.Place), gap.Reason)
	}
	for _, fault := range batch.Faults {
		fmt.Fprintf(&b, "%s at %s: %s\n", []string{"invalid", "failed"}[fault.Kind], where(fault.Place), fault.Message)
	}
	return b.String()
}

// TestRender renders the repository in each case. A file "want NAME" has the
// summary for the Release in "release NAME". The chart is app, which gets a
// Chart.yaml if it has none.
func TestRender(t *testing.T) {
	for _, c := range fixture.Glob(t, "testdata/render/*.txtar") {
		repository := files{"app/Chart.yaml": plainChart}
		for _, f := range c.Files {
			repository[f.Name] = string(f.Data)
		}
		for i, f := range c.Files {
			variant, ok := strings.CutPrefix(f.Name, "want")
			if !ok {
				continue
			}
			t.Run(path.Base(c.File)+variant, func(t *testing.T) {
				text, _ := firstDocument([]byte(repository["release"+variant] + "\nName: r"))
				rel, err := object.Decode[Release](text)
				must(t, err)
				if rel.Chart == "" {
					rel.Chart = "app"
				}
				batch := shared.Render(t.Context(), repository.fs(t), rel, nil)
				c.Expect(t, i, summary(batch))
				if again := shared.Render(t.Context(), repository.fs(t), rel, nil); !reflect.DeepEqual(batch, again) {
					t.Errorf("a second render gives\n%s", summary(again))
				}
			})
		}
	}
}

func TestFilesAreTheChartsOwn(t *testing.T) {
	batch := shared.Render(t.Context(), files{
		"app/Chart.yaml":     plainChart + "dependencies: [{name: lib, version: 1.0.0, repository: 'file://../lib'}]",
		"app/.helmignore":    "ci/\n",
		"app/ci/values.yaml": "", "app/values.yaml": "", "app/templates/.swap": "", "other.yaml": "",
		"lib/Chart.yaml": "apiVersion: v2\nname: lib\nversion: 1.0.0",
	}.fs(t), Release{Chart: "app"}, nil)
	if want := []string{"app/.helmignore", "app/Chart.yaml", "app/values.yaml", "lib/Chart.yaml"}; !slices.Equal(batch.Files, want) {
		t.Errorf("got %q, want %q", batch.Files, want)
	}
}

func TestOctalSurvivesTheWorker(t *testing.T) {
	const job = "apiVersion: batch/v1\nkind: Job\nmetadata: {name: a}\nspec:\n  ttlSecondsAfterFinished: 0600\n"
	batch := shared.Render(t.Context(), files{"app/Chart.yaml": plainChart, "app/templates/a.yaml": job + "{{/**/}}"}.fs(t), Release{Chart: "app"}, nil)
	if want := yamlfile.Read("a", []byte(job), yamlfile.Options{}).Objects[0].Body; len(batch.Objects) != 1 || batch.Objects[0].Body != want {
		t.Errorf("got %s", summary(batch))
	}
}

func TestDescribeAndFindArchive(t *testing.T) {
	chart := func(name, version string) string { return fmt.Sprintf("name: %s\nversion: %s\n", name, version) }
	fsys := files{
		"a/lib/Chart.yaml": chart("lib", "1.2.3") + "type: library\ndependencies:\n" +
			"- {repository: 'file://../base/'}\n- {repository: 'file://../../../out'}\n- {repository: 'file:///etc'}\n- {repository: 'oci://x'}",
		"v/q-1.2.0.tgz/Chart.yaml":            chart("q", "1.2.0"),
		"v/q-1.2.0.tgz/charts/sub/Chart.yaml": chart("sub", "9.0.0"),
		"w/q-1.10.0.tgz/Chart.yaml":           chart("q", "1.10.0"),
		"w/q-2.0.0.tgz/Chart.yaml":            chart("q", "2.0.0"),
		"w/q-extra-3.0.0.tgz/Chart.yaml":      chart("q-extra", "3.0.0"),
		"w/q-4.0.0.tgz":                       "not an archive",
	}.fs(t)
	info, err := Describe(fsys, "a/lib")
	must(t, err)
	dependencies := []Dependency{{Repository: "file://../base/"}, {Repository: "file://../../../out"}, {Repository: "file:///etc"}, {Repository: "oci://x"}}
	if want := (Info{"lib", "1.2.3", true, dependencies, []string{"a/base"}}); !reflect.DeepEqual(info, want) {
		t.Errorf("got %+v, want %+v", info, want)
	}
	for versions, want := range map[string]string{"": "w/q-2.0.0.tgz", "1.x": "w/q-1.10.0.tgz", "v1.2.0": "v/q-1.2.0.tgz", ">=3": "", "main": ""} {
		if got, ok := FindArchive(fsys, []string{"v/", "missing", "w"}, "q", versions); got != want || ok != (want != "") {
			t.Errorf("%q: got %q, want %q", versions, got, want)
		}
	}
}
