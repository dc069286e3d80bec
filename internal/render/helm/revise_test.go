package helm

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/prunelint/prunelint/internal/object"
)

// Each of these is the value in a ConfigMap. The first ones are what most templates have.
var (
	plainValues     = []string{`a`, `{{ .Values.shared.key }}`, `{{ include "helper" . }}`, `{{ tpl .Values.text . }}`, `{{ .Chart.Keywords }}`}
	entangledValues = []string{
		`{{ $_ := set .Values.shared "key" "changed" }}`, `{{ $_ := unset .Values.shared "key" }}`,
		`{{ $_ := mergeOverwrite .Values.shared (dict "key" "merged") }}`, `{{ tpl "{{ set .Values.shared \"key\" 1 | len }}" . }}`,
		`{{ sortAlpha .Chart.Keywords }}`, `{{ define "helper" }}mine{{ end }}`, `{{ block "helper" . }}block{{ end }}`,
		`{{ include "app/templates/a.yaml" . | sha256sum }}`, `{{ include "app/charts/on/templates/a.yaml" . | sha256sum }}`,
		`{{ with .Subcharts.on }}{{ .Template.Name }}{{ end }}`, `{{ toYaml . | sha256sum }}`,
		`{{ randAlpha 8 }}`, `{{ .Release.IsUpgrade }}`, `{{ lookup "v1" "ConfigMap" "default" "app-a" | len }}`,
		`{{ .Capabilities.APIVersions.Has "example.com/v1" }}`, `{{ fail "no" }}`, `{{ if }}`, `"broken`,
	}
)

func TestRevisedEqualsRendered(t *testing.T) {
	const values = "shared: {key: first}\ntext: '{{ .Release.Name }}'\n"
	random := rand.New(rand.NewPCG(1, 0))
	template := func(file string) string {
		pool := plainValues
		if random.IntN(8) == 0 {
			pool = entangledValues
		}
		name := strings.NewReplacer("/templates/", "-", "/charts/", "-", ".yaml", "").Replace(file)
		return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata:\n  n: n%d\n  key: |\n    %s\n", name, random.IntN(100), pool[random.IntN(len(pool))])
	}
	templates := []string{
		"app/templates/a.yaml", "app/templates/b.yaml", "app/templates/deep/c.yaml",
		"app/charts/on/templates/a.yaml", "app/charts/on/templates/b.yaml", "app/charts/off/templates/a.yaml",
	}
	release := Release{Chart: "app"}
	revised, unused := 0, 0
	for range 400 {
		before := files{
			"app/Chart.yaml":             plainChart + "keywords: [z, a]\ndependencies: [{name: 'on', version: 1.0.0}, {name: 'off', version: 1.0.0, condition: wanted}]",
			"app/values.yaml":            values + "wanted: false",
			"app/crds/z.yaml":            "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: zs.example.com}}",
			"app/templates/_helpers.tpl": `{{ define "helper" }}helped{{ end }}`,
			"app/charts/on/Chart.yaml":   "apiVersion: v2\nname: 'on'\nversion: 1.0.0",
			"app/charts/on/values.yaml":  values,
			"app/charts/off/Chart.yaml":  "apiVersion: v2\nname: 'off'\nversion: 1.0.0",
		}
		for _, file := range templates {
			before[file] = template(file)
		}
		after, edited := maps.Clone(before), templates[random.IntN(len(templates))]
		after[edited] = template(edited)
		earlier := shared.Render(t.Context(), before.fs(t), release, nil)
		got, ok := earlier, slices.Contains(earlier.Unused, edited)
		if ok {
			unused++
		} else if slices.Contains(earlier.Alone, edited) {
			got, ok = shared.Revise(t.Context(), after.fs(t), release, nil, earlier, []string{edited})
		}
		if !ok {
			continue
		}
		revised++
		if want := shared.Render(t.Context(), after.fs(t), release, nil); !reflect.DeepEqual(outcome(got), outcome(want)) {
			t.Fatalf("after an edit of %s from\n%s\nin %q\ngot  %+v\nwant %+v", edited, before[edited], after, got, want)
		}
	}
	if unused < 40 || revised-unused < 100 {
		t.Errorf("only %d edits were of an unused template, and %d of one that is alone", unused, revised-unused)
	}
}

func outcome(b object.Batch) object.Batch {
	b.Alone, b.Unused = nil, nil
	return b
}
