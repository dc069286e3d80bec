package fixers_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/prunelint/prunelint/fixers"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/templatefile"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

const (
	jobHead     = "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: {{ .Release.Name }}\n"
	testHelpers = `{{- define "labels" }}a: b{{ end }}{{ define "indented" }}` + "\n    a: b{{ end }}"
)

var (
	setKeep = object.Set(object.AnnotationPath("keep"), object.String("true"))
	setTTL  = object.Set(object.At("spec", "ttlSecondsAfterFinished"), object.Int(60))
	// valuesOff and valuesOn take every condition in the cases both ways.
	valuesOff = `{"extra": {}, "on": false}`
	valuesOn  = `{"extra": {"x": "y"}, "on": true}`
)

var renderer = helm.NewRenderer()

func renderOne(t *testing.T, template, values string) object.Object {
	t.Helper()
	v, err := yamlfile.FirstValue([]byte(values))
	if err != nil {
		t.Fatal(err)
	}
	batch := renderer.Render(t.Context(), fstest.MapFS{
		"app/Chart.yaml":       {Data: []byte("apiVersion: v2\nname: app\nversion: 1.0.0\n")},
		"app/templates/_a.tpl": {Data: []byte(testHelpers)},
		"app/templates/a.yaml": {Data: []byte(template)},
	}, helm.Release{Chart: "app", Values: []object.Value{v}}, nil)
	if len(batch.Objects) == 0 || len(batch.Faults) > 0 {
		t.Fatalf("%s\nrenders with the faults %v", template, batch.Faults)
	}
	return batch.Objects[len(batch.Objects)-1]
}

func changeAt(line int, rendered *object.Object, edits ...object.Edit) fixers.Change {
	return fixers.Change{Place: object.Place{Line: line}, Edits: edits, Target: rendered}
}

func editTemplate(template string, change fixers.Change) (string, error) {
	out, refused := fixers.Template([]byte(template), change)
	return string(out), refused[0]
}

// sides splits a listing whose lines start with +, - or a space.
func sides(listing string) (before, after string) {
	for line := range strings.Lines(strings.TrimPrefix(listing, "\n")) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	return before, after
}

// TestTemplate makes each edit under both sets of values and both line ends. The
// text must be the same, and must render as the edited object under either set.
func TestTemplate(t *testing.T) {
	for name, c := range map[string]struct {
		edit    object.Edit
		listing string
	}{
		"no annotations": {setKeep, `
   namespace: a # why
+  annotations:
+    keep: "true"
   labels:
     {{- include "labels" . | nindent 4 }}
`},
		"labels that indent themselves": {setKeep, `
+  annotations:
+    keep: "true"
   labels:
 {{- include "indented" . }}
 spec: {}
`},
		"written annotations": {setKeep, `
   annotations: # why
+      keep: "true"
       "a": b
`},
		"empty annotations": {setKeep, `
-  annotations: {}
+  annotations:
+    keep: "true"
`},
		"guarded values": {setKeep, `
   annotations:
+    keep: "true"
     {{- with .Values.extra }}
     {{- toYaml . | nindent 4 }}
     {{- end }}
`},
		"unguarded values": {setKeep, `
   annotations:
+    keep: "true"
+    {{- if .Values.extra }}
 {{ toYaml .Values.extra | indent 4 }}
+    {{- end }}
`},
		"unguarded values on the line": {setKeep, `
-  annotations: {{- .Values.extra | toYaml | nindent 4 }}
+  annotations:
+    keep: "true"
+    {{- if .Values.extra }}
+    {{- .Values.extra | toYaml | nindent 4 }}
+    {{- end }}
`},
		"include": {setKeep, `
   annotations:
+    keep: "true"
     {{- include "labels" . | nindent 4 }}
`},
		"range": {setKeep, `
   annotations:
+    keep: "true"
   {{- range $k, $v := .Values.extra }}
     {{ $k }}: {{ $v | quote }}
   {{- end }}
`},
		"with": {setKeep, `
+  annotations:
+    keep: "true"
   {{- with .Values.extra }}
-  annotations:
     {{- toYaml . | nindent 4 }}
   {{- end }}
`},
		"two conditions and one line": {setKeep, `
+  annotations:
+    keep: "true"
 {{- if .Values.on }}
 {{- if .Values.extra }}
-  annotations: {{ toYaml .Values.extra | nindent 4 }}
+    {{ toYaml .Values.extra | nindent 4 }}
 {{- end }}
   labels: {a: b}
 {{- end }}
`},
		"if and else": {setKeep, `
   {{- if .Values.on }}
   annotations:
+    keep: "true"
     a: b
   {{- else }}
   annotations:
+    keep: "true"
     c: d
   {{- end }}
`},
		"if and else with a common end": {setKeep, `
   {{- if .Values.on }}
   annotations:
+    keep: "true"
     a: b
   {{- else }}
   annotations:
+    keep: "true"
     c: d
   {{- end }}
     {{- with .Values.extra }}
     {{- toYaml . | nindent 4 }}
     {{- end }}
`},
		"replace": {setKeep, `
   annotations:
-    keep: no # why
+    keep: "true" # why
`},
		"replace in quotes": {object.Set(object.AnnotationPath("a"), object.String("c,d")), `
   annotations:
-    'a': 'b'
+    'a': 'c,d'
`},
		"second document": {setTTL, `
 spec: {}
 ---
 {{- if .Values.on }}
 apiVersion: batch/v1
 {{- else }}
 apiVersion: batch/v2
 {{- end }}
 kind: Job
 metadata: {name: b}
 spec:
+  ttlSecondsAfterFinished: 60
   template:
     spec:
       {{- toYaml .Values.extra | nindent 6 }}
`},
		"item of a list": {setKeep, `
 ---
 apiVersion: v1
 kind: List
 items:
 {{- range list "a" "b" }}
   - apiVersion: v1
     kind: Secret
     metadata:
       name: {{ . }}
+      annotations:
+        keep: "true"
 {{- end }}
`},
		"remove": {object.Remove(setTTL.Path), `
 spec:
-  ttlSecondsAfterFinished: 5
   suspend: {{ .Values.on }}
`},
		"remove the last entry": {object.Remove(object.At("metadata", "ownerReferences").Index(0)), `
-  ownerReferences:
-  - kind: Job
-    name: {{ .Release.Name }}
-    {{- if .Values.on }}
-    controller: true
-    {{- end }}
 spec: {}
`},
		"remove an item": {object.Remove(object.At("metadata", "finalizers").Index(1)), `
   finalizers:
     - a
-    - b
`},
		"append": {object.Append(object.At("metadata", "finalizers"), object.String("b")), `
   finalizers:
-    - a
+    - a
+    - b
`},
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			t.Run(fmt.Sprintf("%s %q", name, lineEnd), func(t *testing.T) {
				before, after := sides(c.listing)
				before, after = strings.ReplaceAll(jobHead+before, "\n", lineEnd), strings.ReplaceAll(jobHead+after, "\n", lineEnd)
				for _, values := range []string{valuesOff, valuesOn} {
					o := renderOne(t, before, values)
					got, err := editTemplate(before, changeAt(o.Origin.Line, &o, c.edit))
					if err != nil || got != after {
						t.Fatalf("under %s: %v\n%s", values, err, got)
					}
					want, err := o.Body.Apply(c.edit)
					if err != nil {
						t.Fatal(err)
					}
					if edited := renderOne(t, after, values); !edited.Body.Equal(want) {
						t.Errorf("under %s: got %s, want %s", values, edited.Body, want)
					}
				}
			})
		}
	}
}

func TestTemplateRefuses(t *testing.T) {
	for _, c := range []struct {
		edit           object.Edit
		template, want string
	}{
		{setKeep, jobHead + "  annotations:\n    keep: {{ .Values.on | quote }}", "comes from the values"},
		{object.Set(object.AnnotationPath("a"), object.Int(1)), jobHead + "  annotations:\n    {{- include \"labels\" . | nindent 4 }}", "comes from the values"},
		{setKeep, jobHead + "  annotations:\n  {{- if .Values.on }}\n    keep: \"true\"\n  {{- end }}", "under a condition"},
		{setKeep, jobHead + "  {{- if .Values.on }}\n  annotations:\n    keep: \"true\"\n  {{- end }}", "under a condition"},
		{setKeep, jobHead + "  {{- if .Values.on }}\n  labels: {}\n  annotations:\n    a: b\n  {{- end }}", "shares its condition"},
		{setKeep, jobHead + "  {{- with .Values.extra }}\n  {{- toYaml . | nindent 2 }}\n  {{- end }}", "may write annotations"},
		{setKeep, jobHead + "  {{- if .Values.on }}\n  annotations:\n    a: b\n  {{- else }}\n  {{- include \"labels\" . | nindent 2 }}\n  {{- end }}", "may write annotations"},
		{setKeep, jobHead + "  labels:\n    c: d\n  {{- include \"indented\" . }}", "may write annotations"},
		{setKeep, jobHead + "  annotations:\n    {{- toYaml (merge (dict) .Values.extra) | nindent 4 }}", "may print {}"},
		{setKeep, jobHead + "  annotations: {{ toJson .Values.extra }}", "comes from the values"},
		{setKeep, jobHead + "  annotations: {a: b}", "on one line"},
		{setKeep, `{{ dict "apiVersion" "v1" "kind" "A" "metadata" (dict "name" "a") | toYaml }}`, "another template"},
		{setTTL, jobHead + "spec:\n  a: b\n  {{- with .Values.ttl }}\n  ttlSecondsAfterFinished: {{ . }}\n  {{- end }}", "under a condition"},
		{setTTL, strings.Replace(jobHead, "Job", `{{ "Job" }}`, 1) + "spec:\n  a: b", "choose the object's kind"},
		{setTTL, jobHead + "  annotations:\n  {{- if not .Values.on }}\n    helm.sh/hook: test\n  {{- end }}\nspec:\n  a: b", "whether the Job is a hook"},
		{object.Remove(setTTL.Path), jobHead + "spec:\n  a: b\n  ttlSecondsAfterFinished: {{ .Values.ttl | default 1 }}", "comes from the values"},
		{object.Remove(object.At("spec").Index(0)), jobHead + "spec:\n{{- if .Values.on }}\n- a\n{{- end }}\n- b", "comes from the values"},
		{object.Remove(object.At("spec").Index(0)), jobHead + "spec:\n{{- range list 1 }}\n- {{ . }}\n{{- end }}", "comes from the values"},
		{object.Set(object.AnnotationPath("a"), object.String("{{ 1 }}")), jobHead, "run as a template"},
	} {
		o := renderOne(t, c.template, valuesOff)
		if got, err := editTemplate(c.template, changeAt(o.Origin.Line, &o, c.edit)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\ngives %v\n%s\nwant %q", c.template, err, got, c.want)
		}
	}
}

func TestTemplateChangesTogetherAsInTurn(t *testing.T) {
	const doc = "---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: %s\n"
	template := strings.Repeat(fmt.Sprintf(doc, "{{ .Release.Name }}"), 6)
	rendered := &yamlfile.Read("a.yaml", fmt.Appendf(nil, doc, "a"), yamlfile.Options{}).Objects[0]
	a, b := object.Set(object.AnnotationPath("a"), object.String("x")), object.Set(object.AnnotationPath("b"), object.String("x"))
	changes := []fixers.Change{
		changeAt(27, rendered, a),
		changeAt(22, rendered, a),
		changeAt(22, rendered, b),
		changeAt(17, rendered, a, b),
		changeAt(12, rendered, object.Set(object.At("metadata", "name"), object.String("x"))),
		changeAt(7, rendered, b),
		changeAt(2, rendered, a),
	}
	got, refused := fixers.Template([]byte(template), changes...)
	for i, c := range changes {
		edited, err := editTemplate(template, c)
		if err == nil {
			template = edited
		}
		if (err == nil) != (refused[i] == nil) {
			t.Errorf("change %d: got %v, want %v", i, refused[i], err)
		}
	}
	if string(got) != template || strings.Count(string(got), "annotations:") != 5 {
		t.Errorf("got\n%s\nwant\n%s", got, template)
	}
}

// FuzzTemplate checks that no text makes Locate or Template panic.
func FuzzTemplate(f *testing.F) {
	f.Add(jobHead+"  {{- with .a }}\n  annotations: {{ toYaml . | nindent 4 }}\n  {{- end }}\n  finalizers:\n  - a\nspec:\n  a: 1", 1)
	f.Add("\uFEFF{{ end }}{{ else }}\r\n---\r\nkind: A\r\nmetadata: {}\r\nspec: {{", 2)
	body, _ := yamlfile.FirstValue([]byte("{kind: A, metadata: {finalizers: [a]}, spec: {a: 1}}"))
	f.Fuzz(func(_ *testing.T, template string, line int) {
		for _, edit := range []object.Edit{
			setKeep, setTTL, object.Set(object.At("spec", "a"), object.Int(2)),
			object.Remove(object.At("metadata", "finalizers").Index(0)), object.Append(object.At("metadata", "finalizers"), object.String("b")),
		} {
			templatefile.Scan(template).Locate(line, edit.Path)
			_, _ = editTemplate(template, changeAt(line, &object.Object{Body: body}, edit))
		}
	})
}
