package kustomize

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/reads"
)

// entryKinds holds a field, and its entry for the Deployment of one number.
var entryKinds = map[string][2]string{
	"images":              {"images", `{name: r%[1]d.example.com/a, newTag: v2}`},
	"images-renamed":      {"images", `{name: r%[1]d.example.com/a, newName: new/a%[1]d}, {name: new/a%[1]d, newTag: v3}`},
	"replicas":            {"replicas", `{name: a%[1]d.x, count: 2}`},
	"merge":               {"patches", `{patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: a%[1]d.x, namespace: n%[1]d}, spec: {paused: true}}'}`},
	"merge-legacy":        {"patchesStrategicMerge", `'{apiVersion: apps/v1, kind: Deployment, metadata: {name: a%[1]d.x, namespace: n%[1]d}, spec: {paused: true}}'`},
	"merge-by-name":       {"patches", `{target: {kind: Deployment, name: a%[1]d.x}, patch: '{kind: A, metadata: {name: a}, spec: {paused: true}}'}`},
	"merge-deleting":      {"patches", `{target: {name: a%[1]d.x}, patch: '{$patch: delete, kind: A, metadata: {name: a}}'}`},
	"json-by-name":        {"patches", `{target: {kind: Deployment, name: 'a%[1]d\.x'}, patch: '[{"op": "add", "path": "/spec/paused", "value": true}]'}`},
	"json-by-pattern":     {"patches", `{target: {name: '(a%[1]d[.].*|b%[1]d)'}, patch: '[{"op": "add", "path": "/spec/paused", "value": true}]'}`},
	"json-by-namespace":   {"patches", `{target: {name: a.*, namespace: n%[1]d}, patch: '[{"op": "add", "path": "/spec/paused", "value": true}]'}`},
	"json-by-label":       {"patches", `{target: {labelSelector: 'all=x,app=a%[1]d'}, patch: '[{"op": "add", "path": "/spec/paused", "value": true}]'}`},
	"json-by-annotation":  {"patches", `{target: {annotationSelector: 'app in (a%[1]d, b)'}, patch: '[{"op": "add", "path": "/spec/paused", "value": true}]'}`},
	"json-legacy-renamed": {"patchesJson6902", `{target: {name: a%[1]d.x}, patch: '[{"op": "replace", "path": "/metadata/name", "value": "b%[1]d"}]'}, {target: {name: b%[1]d}, patch: '[{"op": "add", "path": "/spec/paused", "value": true}]'}`},
	"generators":          {"configMapGenerator", `{name: c%[1]d, literals: [a=b]}`},
	"replacements":        {"replacements", `{source: {name: a%[1]d.x}, targets: [{select: {name: a%[1]d.x}, fieldPaths: [metadata.labels.all]}]}`},
}

// withEntries makes n Deployments, each with an entry of its own.
func withEntries(kind string, n int) fstest.MapFS {
	return filesOf("-- kustomization.yaml --\n{resources: [all.yaml], " + entryKinds[kind][0] + ": [\n" + lines(n, entryKinds[kind][1]+",") + "]}\n-- all.yaml --\n" +
		lines(n, "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: a%[1]d.x, namespace: n%[1]d, labels: {all: x, app: a%[1]d}, annotations: {app: a%[1]d}}, "+
			"spec: {template: {spec: {containers: [{name: c, image: 'r%[1]d.example.com/a:1'}]}}}}"))
}

func stepsOf(t testing.TB, builder *Builder) (steps int) {
	t.Helper()
	r := Request{Dir: "."}
	got, _ := builder.run(t.Context(), r, func(run *build) {
		run.root(r).finish()
		steps = run.steps
	})
	if hasProblems(got) {
		t.Fatalf("got %.300s", render(got))
	}
	return steps
}

func TestManyEntries(t *testing.T) {
	for kind := range entryKinds {
		fsys := withEntries(kind, 12)
		out, err := krustyBuild(t, fsys, ".")
		if err != nil {
			t.Fatalf("%s: %v", kind, err)
		}
		agree(t, kind, NewBuilder(fsys, Hooks{}).Build(t.Context(), Request{Dir: "."}), out, nil)

		few, many := stepsOf(t, NewBuilder(withEntries(kind, 50), Hooks{})), stepsOf(t, NewBuilder(withEntries(kind, 200), Hooks{}))
		if many > few*9/2 {
			t.Errorf("%s: %d steps for 50 entries, and %d for 200", kind, few, many)
		}
	}
}

// An index may only spare the look at objects that an entry would leave alone.
func TestPatternsSelectAsInKustomize(t *testing.T) {
	var objects strings.Builder
	for i, name := range []string{"a", "b", "ab", "abb", "a.b", "a-b", "aéb", "ba", "A"} {
		fmt.Fprintf(&objects, "---\n{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {containers: [{image: '%[1]s%s'}], other: '%[1]s'}}\n", name, []string{"", ":1", "@sha256:1"}[i%3])
	}
	for _, pattern := range []string{
		"a", "a.b", `a\.b`, "ab?", "ab*", "ab+", "ab{0,1}", "a?b", ".", ".*b", "a.*", `a\.?b`, "^a", "^ab$", "a|b", "b|a", "(a|ab)", "(a)?b", "a(b|.b)",
		"(?i)a", "(?i:a)", "(?:a|b)", "[ab]", "[a|b]a", `\w`, `a\-b`, "aéb", "(|a)b", "(a)|(b)",
	} {
		fsys := filesOf(fmt.Sprintf(`-- kustomization.yaml --
resources: [all.yaml]
configurations: [specs.yaml]
images: [{name: none, newTag: x}, {name: '%s', newTag: x}]
patches: [{target: {name: '%[1]s'}, patch: '[{"op": "add", "path": "/spec/seen", "value": true}]'}]
-- specs.yaml --
images: [{path: spec/other}]
-- all.yaml --
`, pattern) + objects.String())
		out, err := krustyBuild(t, fsys, ".")
		if err != nil {
			t.Fatalf("%s: %v", pattern, err)
		}
		agree(t, pattern, NewBuilder(fsys, Hooks{}).Build(t.Context(), Request{Dir: "."}), out, nil)
	}
}

func TestStepsAreTheSameWhenWarm(t *testing.T) {
	builder := NewBuilder(filesOf(`
-- kustomization.yaml --
{resources: [a.yaml], configurations: [specs.yaml], patches: [{path: a.yaml}]}
-- specs.yaml --
images: [{path: spec/other}]
-- a.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: a}}
`), Hooks{})
	if cold, warm := stepsOf(t, builder), stepsOf(t, builder); cold != warm {
		t.Errorf("%d steps, and then %d", cold, warm)
	}
}

func TestStepsPastTheLimit(t *testing.T) {
	const want = `
failed at kustomization.yaml#0: The build takes more than the limit of %d steps.
read %s
`
	builder := NewBuilder(withEntries("merge", 20), Hooks{})
	for limit, read := range map[int]string{1: "kustomization.yaml", stepsOf(t, builder) - 1: "all.yaml kustomization.yaml"} {
		builder.maxSteps = limit
		got := builder.Build(t.Context(), Request{Dir: "."})
		if expect(t, render(got), fmt.Sprintf(want, limit, read)); !got.Faults[0].CutShort || got.Transient {
			t.Errorf("got %+v", got)
		}
	}

	// This one merge would take many minutes, so it is never begun.
	builder = NewBuilder(longList("env", 20_000), Hooks{})
	expect(t, render(builder.Build(t.Context(), Request{Dir: "."})), fmt.Sprintf(want, maxSteps, "all.yaml kustomization.yaml"))
	// A list with no key to merge by is only replaced.
	stepsOf(t, NewBuilder(longList("envFrom", 6000), Hooks{}))
}

func longList(key string, n int) fstest.MapFS {
	return filesOf("-- kustomization.yaml --\n{resources: [all.yaml], patches: [{path: all.yaml}]}\n-- all.yaml --\n" +
		"{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: c, " + key + ": [\n" + lines(n, "{name: e%[1]d},") + "]}]}}")
}

func TestWhatDependsOnTheMachineIsTransient(t *testing.T) {
	fsys := filesOf("-- kustomization.yaml --\nhelmCharts: [{name: a, repo: b}]")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	for _, c := range []struct {
		name  string
		chart func() object.Batch
		want  bool
	}{
		{"a sound chart", func() object.Batch { return object.Batch{} }, false},
		{"a dead worker", func() object.Batch { return object.Batch{Transient: true} }, true},
		{"an interruption", func() object.Batch { interrupt(); return object.Batch{} }, true},
	} {
		builder := NewBuilder(fsys, Hooks{Chart: func(context.Context, *reads.Log, Chart) object.Batch { return c.chart() }})
		if got := builder.Build(ctx, Request{Dir: "."}); got.Transient != c.want {
			t.Errorf("%s: transient is %v", c.name, got.Transient)
		}
	}
}

// BenchmarkEntries shows that a build grows in step with its entries, and how long a step takes.
func BenchmarkEntries(b *testing.B) {
	trees := map[string]fstest.MapFS{"long-list": longList("env", 500)}
	for kind := range entryKinds {
		trees[kind+"/500"], trees[kind+"/2000"] = withEntries(kind, 500), withEntries(kind, 2000)
	}
	wide := "\n-- all.yaml --\n{apiVersion: v1, kind: A, metadata: {name: a}, spec: {\n" + lines(5000, "k%[1]d: v,") + "}}"
	for name, field := range map[string]string{
		"merge":  "patches: [{path: all.yaml}]",
		"json":   `patches: [{target: {name: a}, patch: '[{"op": "add", "path": "/a", "value": 1}]'}]`,
		"labels": "commonLabels: {" + strings.ReplaceAll(lines(2000, "k%[1]d: v,"), "\n", " ") + "}",
	} {
		trees["wide-map/"+name] = filesOf("-- kustomization.yaml --\nresources: [all.yaml]\n" + field + wide)
	}
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		b.Run(name, func(b *testing.B) {
			steps := 0
			for b.Loop() {
				steps += stepsOf(b, NewBuilder(trees[name], Hooks{}))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(steps), "ns/step")
		})
	}
}
