package kustomize

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/prunelint/prunelint/internal/fixture"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/reads"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

func filesOf(archive string) fstest.MapFS { return fixture.FS(txtar.Parse([]byte(archive))) }

// Each kustomization in these cases must give what krusty gives. Those in a
// folder named bad-* must fail in both.
func TestParity(t *testing.T) {
	fixture.Each(t, "testdata/parity/*.txtar", func(t *testing.T, c fixture.Case) {
		fsys := fixture.FS(c.Archive)
		builder := NewBuilder(fsys, Hooks{})
		for _, dir := range kustomizationDirs(t, fsys) {
			out, err := krustyBuild(t, fsys, dir)
			if (err != nil) != strings.HasPrefix(dir, "bad-") && !builder.Inspect(dir).Component {
				t.Errorf("%s: kustomize's error is %v", dir, err)
			}
			agree(t, dir, builder.Build(t.Context(), Request{Dir: dir}), out, err)
		}
	})
}

// kustomize refuses both, but Flux accepts an empty kustomization at the root.
func TestEmptyKustomization(t *testing.T) {
	fsys := filesOf("-- app/kustomization.yaml --\nresources: [../empty]\n-- empty/kustomization.yaml --\nkind: Kustomization\n")
	builder := NewBuilder(fsys, Hooks{})
	out, err := krustyBuild(t, fsys, "app")
	agree(t, "app", builder.Build(t.Context(), Request{Dir: "app"}), out, err)
	expect(t, render(builder.Build(t.Context(), Request{Dir: "empty"})), "read empty/kustomization.yaml\n")
}

// In these cases, the last file says what building the folder app gives.
func TestBuild(t *testing.T) {
	fixture.Each(t, "testdata/build/*.txtar", func(t *testing.T, c fixture.Case) {
		c.Expect(t, len(c.Files)-1, render(NewBuilder(fixture.FS(c.Archive), testHooks).Build(t.Context(), Request{Dir: "app"})))
	})
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if want = strings.TrimPrefix(want, "\n"); got != want {
		t.Error(udiff.Unified("want", "got", want, got))
	}
}

func value(text string) object.Value {
	v, err := yamlfile.FirstValue([]byte(text))
	if err != nil {
		panic(err)
	}
	return v
}

// testHooks write what they are given into the objects.
var testHooks = Hooks{
	Function: func(config object.Value, objects []object.Object) error {
		if config.Get("data", "fail").Exists() {
			return errors.New(`unknown key "fail"`)
		}
		for i, o := range objects {
			objects[i].Body, _ = o.Body.Apply(object.Set(object.AnnotationPath("seen-as"), object.String(o.Name)))
		}
		return nil
	},
	Chart: func(_ context.Context, _ *reads.Log, c Chart) object.Batch {
		file := c.Chart + "/templates/all.yaml"
		origin := object.Origin{Place: object.Place{File: file, Line: 1}, Form: object.Templated}
		crd := object.Origin{Place: object.Place{File: c.Chart + "/crds/crd.yaml"}, InstallOnly: true}
		const text = "{apiVersion: v1, kind: %s, metadata: {name: %s, namespace: %q}}"
		return object.Batch{Files: []string{file}, Objects: []object.Object{
			object.New(value(fmt.Sprintf(text, "Release", c.Name, c.Namespace)).With("values", object.List(c.Values...)), origin),
			object.New(value(fmt.Sprintf(text, "FromCRDs", c.Name, c.Namespace)), crd),
		}}
	},
}

func where(p object.Place) string {
	if p.Line > 0 {
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return strings.TrimSuffix(fmt.Sprintf("%s#%d.%s", p.File, p.Doc, p.At), ".")
}

func render(batch object.Batch) string {
	var b strings.Builder
	for _, o := range batch.Objects {
		form := [...]string{"written", "templated", "generated"}[o.Origin.Form]
		fmt.Fprintf(&b, "%s, %s at %s, listed in %q\n", o.ID, form, where(o.Origin.Place), o.Origin.Kustomization)
		for _, patch := range o.Origin.Patches {
			fmt.Fprintf(&b, "  patched at %s\n", where(patch))
		}
		rest, _ := o.Body.Apply(object.Remove(object.At("apiVersion")), object.Remove(object.At("kind")),
			object.Remove(object.At("metadata", "name")), object.Remove(object.At("metadata", "namespace")))
		if rest.Len() > 0 {
			fmt.Fprintf(&b, "  %s\n", rest)
		}
	}
	for _, g := range batch.Gaps {
		fmt.Fprintf(&b, "gap at %s: %s\n", where(g.Place), g.Reason)
	}
	for _, f := range batch.Faults {
		fmt.Fprintf(&b, "%s at %s: %s\n", [...]string{"invalid", "failed"}[f.Kind], where(f.Place), f.Message)
	}
	if len(batch.Files) > 0 {
		fmt.Fprintf(&b, "read %s\n", strings.Join(batch.Files, " "))
	}
	return b.String()
}

const job = "{apiVersion: batch/v1, kind: Job, metadata: {name: once}, spec: {ttlSecondsAfterFinished: 0600, image: x}}\n"

func TestOctalStaysVisible(t *testing.T) {
	fsys := filesOf("-- kustomization.yaml --\n{namespace: a, namePrefix: b-, resources: [job.yaml]}\n-- job.yaml --\n" + job)
	got := NewBuilder(fsys, Hooks{}).Build(t.Context(), Request{Dir: "."})
	if len(got.Objects) != 1 || !got.Objects[0].Get("spec", "ttlSecondsAfterFinished").IsOctal() {
		t.Errorf("got %s", render(got))
	}
}

func TestRequest(t *testing.T) {
	builder := NewBuilder(filesOf(`
-- app/kustomization.yaml --
namespace: own
commonAnnotations: {own: a, both: own}
resources: [../common/job.yaml]
images: [{name: x, newName: own}]
patches:
- {target: {kind: Job}, patch: '[{"op": "replace", "path": "/spec", "value": {"containers": [{"image": "x"}]}}]'}
-- common/job.yaml --
`+job+`
-- common/keep/kustomization.yaml --
{kind: Component, nameSuffix: -kept}
`), Hooks{})
	place := object.Place{File: "flux.yaml", Doc: 2, At: object.At("spec")}
	edit := value(`
namespace: theirs
commonAnnotations: {both: theirs}
components: [../common/keep]
images: [{name: x, newTag: v2}]
patches:
- {patch: '{apiVersion: batch/v1, kind: Job, metadata: {name: once, labels: {a: b}}}'}
- {patsh: x}`)

	expect(t, render(builder.Build(t.Context(), Request{Dir: "app", Edit: edit, EditPlace: place})), `
Job theirs/once-kept, written at common/job.yaml#0, listed in "app/kustomization.yaml"
  patched at app/kustomization.yaml#0.patches[0].patch
  patched at flux.yaml#2.spec.patches[0].patch
  {"metadata":{"annotations":{"both":"theirs","own":"a"},"labels":{"a":"b"}},"spec":{"containers":[{"image":"x:v2"}],"template":{"metadata":{"annotations":{"both":"theirs","own":"a"}}}}}
failed at flux.yaml#2.spec.patches[1]: The kustomization's patches[1] is not valid: unknown field "patsh".
read app/kustomization.yaml common/job.yaml common/keep/kustomization.yaml
`)
	expect(t, render(builder.Build(t.Context(), Request{Dir: "common", Resources: []string{"common/job.yaml"}, Edit: value("{namespace: theirs}")})), `
Job theirs/once, written at common/job.yaml#0, listed in ""
  {"spec":{"image":"x","ttlSecondsAfterFinished":384}}
read common/job.yaml
`)
	rendered := object.New(value(job), object.Origin{Place: object.Place{File: "job.tpl", Line: 3}, Form: object.Templated})
	rendered.Namespace = "release"
	edit = value(`{patches: [{target: {name: once}, patch: '[{"op": "remove", "path": "/spec"}]'}]}`)
	expect(t, render(builder.Build(t.Context(), Request{Objects: []object.Object{rendered}, Edit: edit, EditPlace: place})), `
Job release/once, templated at job.tpl:3, listed in ""
  patched at flux.yaml#2.spec.patches[0].patch
`)
}

// The places of inline patches must lead to the line that writes a field.
func TestPatchPlacesLocate(t *testing.T) {
	fsys := filesOf(`
-- kustomization.yaml --
resources: [job.yaml]
patches:
- patch: |
    {apiVersion: batch/v1, kind: Job, metadata: {name: once}}
    ---
    apiVersion: batch/v1
    kind: Job
    metadata: {name: once}
    spec:
      ttlSecondsAfterFinished: 5
-- job.yaml --
` + job)
	patches := NewBuilder(fsys, Hooks{}).Build(t.Context(), Request{Dir: "."}).Objects[0].Origin.Patches
	file := yamlfile.Open(fsys["kustomization.yaml"].Data)
	at, ok := file.Sets(patches[1], object.At("spec", "ttlSecondsAfterFinished"))
	if span, exact := file.Locate(at); !ok || !exact || span.Line != 10 {
		t.Errorf("got line %d", span.Line)
	}
}

func TestInspect(t *testing.T) {
	got := NewBuilder(filesOf(`
-- app/kustomization.yml --
kind: Component
resources: [../base, a.yaml, gone.yaml, "https://example.invalid/x.yaml", ../../out.yaml]
patches: [{path: patch.yaml}, {patch: "[]"}]
secretGenerator: [{name: s, envs: [s.env], files: [key=s.key]}]
generators: [ksops.yaml]
helmCharts: [{name: c, valuesFile: values.yaml}]
-- app/ksops.yaml --
{kind: ksops, files: [sealed.yaml]}
-- app/charts/c/Chart.yaml --
-- base/kustomization.yaml --
`), Hooks{}).Inspect("app")
	files := strings.Fields("app/a.yaml app/gone.yaml app/ksops.yaml app/patch.yaml app/s.env app/s.key app/sealed.yaml app/values.yaml")
	if !got.Component || !slices.Equal(got.Dirs, []string{"base"}) || !slices.Equal(got.Charts, []string{"app/charts/c"}) || !slices.Equal(got.Files, files) {
		t.Errorf("got %+v", got)
	}
}
