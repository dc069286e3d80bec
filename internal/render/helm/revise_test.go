package helm

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/prunelint/prunelint/internal/object"
)

// entanglements are ways in which a template bears on others, or fails.
var entanglements = []string{
	`{{ $_ := set .Values.shared "key" "changed" }}`, `{{ $_ := unset .Values.shared "key" }}`,
	`{{ $_ := mergeOverwrite .Values.shared (dict "key" "merged") }}`, `{{ tpl "{{ set .Values.shared \"key\" 1 | len }}" . }}`,
	`{{ sortAlpha .Chart.Keywords }}`, `{{ define "helper" }}mine{{ end }}`, `{{ block "helper" . }}mine{{ end }}`,
	`{{ include "app/charts/sub/templates/a.yaml" . | sha256sum }}`, `{{ .Subcharts.sub.Template.Name }}`, `{{ toYaml . | sha256sum }}`,
	`{{ randAlpha 8 }}`, `{{ .Release.IsUpgrade }}`, `{{ lookup "v1" "ConfigMap" "default" "app-a" | toYaml | sha256sum }}`,
	`{{ .Capabilities.APIVersions.Has "example.com/v1" }}`, `{{ fail "no" }}`, `{{ if }}`, "\n\"broken",
}

func TestRevisedEqualsRendered(t *testing.T) {
	const values = "shared: {key: first}\nwanted: false\n"
	template := func(file, more string) string {
		name := strings.NewReplacer("/templates/", "-", "/charts/", "-", ".yaml", "").Replace(file)
		return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\ndata:\n  key: |\n" +
			`    {{ .Values.shared.key }} {{ include "helper" . }} {{ .Chart.Keywords }} ` + more + "\n"
	}
	const off = "app/charts/extra/templates/a.yaml"
	// Helm runs these from the last to the first.
	templates := []string{"app/templates/a.yaml", "app/templates/b.yaml", "app/charts/sub/templates/a.yaml", "app/charts/sub/templates/b.yaml", off}
	plain := files{
		"app/Chart.yaml":                    plainChart + "keywords: [z, a]\ndependencies: [{name: sub, version: 1.0.0}, {name: extra, version: 1.0.0, condition: wanted}]",
		"app/values.yaml":                   values,
		"app/crds/z.yaml":                   "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: zs.example.com}}",
		"app/charts/sub/Chart.yaml":         "apiVersion: v2\nname: sub\nversion: 1.0.0",
		"app/charts/sub/values.yaml":        values,
		"app/charts/sub/templates/_all.tpl": `{{ define "helper" }}helped{{ end }}`,
		"app/charts/extra/Chart.yaml":       "apiVersion: v2\nname: extra\nversion: 1.0.0",
	}
	for _, file := range templates {
		plain[file] = template(file, "")
	}
	with := func(chart files, file, more string) files {
		chart = maps.Clone(chart)
		chart[file] = template(file, more)
		return chart
	}
	release := Release{Chart: "app"}
	// spares reports whether an edit takes less than a whole render.
	spares := func(before files, file, more string) bool {
		after, earlier := with(before, file, more), shared.Render(t.Context(), before.fs(t), release, nil)
		got, ok := earlier, slices.Contains(earlier.Unused, file)
		if slices.Contains(earlier.Alone, file) {
			got, ok = Revise(earlier, []string{file}, func(only, omitted []string) object.Batch {
				return shared.Render(t.Context(), after.fs(t), Release{Chart: "app", Only: only, Omitted: omitted}, nil)
			})
		}
		if want := shared.Render(t.Context(), after.fs(t), release, nil); ok && !reflect.DeepEqual(outcome(got), outcome(want)) {
			t.Fatalf("after %s gets %s, in %q\ngot  %+v\nwant %+v", file, more, before, got, want)
		}
		return ok
	}
	shadowing := maps.Clone(plain)
	shadowing["app/charts/a.tgz/Chart.yaml"], shadowing["app/charts/b/Chart.yaml"] = plainChart, plainChart
	shadowing["app/charts/a.tgz/templates/a.yaml"], shadowing["app/charts/b/templates/a.yaml"] = template("packed", ""), template("patched", "")
	shadowing["app/charts/a.tgz/values.yaml"], shadowing["app/charts/b/values.yaml"] = values, values
	spares(shadowing, "app/templates/a.yaml", "edited")
	// With a definition, the subchart still has a template when the last one is left out.
	running := with(plain, "app/charts/sub/templates/b.yaml", `{{ define "stays" }}{{ end }}`)
	running["app/run.txt"] = "{{ .Subcharts.sub.Template.Name }}"
	spares(running, "app/templates/a.yaml", `{{ tpl (.Files.Get "run.txt") . }}`)
	passing := with(plain, "app/charts/sub/templates/b.yaml", `{{ $_ := set .Values "scope" $ }}`)
	spares(passing, "app/templates/a.yaml", "{{ .Values.sub.scope.Template.Name }}")
	// Without subcharts, an edit is spared on either side of a template that changes a value.
	single := files{"app/Chart.yaml": plainChart, "app/values.yaml": values, "app/templates/_all.tpl": plain["app/charts/sub/templates/_all.tpl"]}
	for _, entanglement := range entanglements {
		around := with(with(with(single, "app/templates/a.yaml", ""), "app/templates/b.yaml", entanglement), "app/templates/c.yaml", "")
		for _, file := range []string{"app/templates/a.yaml", "app/templates/c.yaml"} {
			if !spares(around, file, "edited") && entanglement == entanglements[0] {
				t.Errorf("beside %s, an edit to %s takes a whole render", entanglement, file)
			}
		}
	}

	for _, file := range templates {
		if !spares(plain, file, "edited") {
			t.Errorf("an edit to %s of a plain chart takes a whole render", file)
		}
		for _, entanglement := range entanglements {
			spares(plain, file, entanglement)
			if !spares(with(plain, "app/templates/b.yaml", entanglement), file, "edited") && file == off {
				t.Errorf("beside %s, an edit to a subchart that is off takes a render", entanglement)
			}
		}
	}
}

func outcome(b object.Batch) object.Batch {
	b.Alone, b.Unused = nil, nil
	return b
}
