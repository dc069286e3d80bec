package templatefile

import (
	"fmt"
	"testing"

	"github.com/prunelint/prunelint/internal/object"
)

func TestLocate(t *testing.T) {
	const template = `{{- if .Values.job }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- /* name: a comment
  on two lines }} */}}
  name: {{ printf "%s }} #"
    .Release.Name }}
  annotations:
    {{- include "a" . | nindent 4 }}
    "é/hook": test # why
  ownerReferences:
  - kind: A
  - kind: B
    uid: x
{{- else }}
apiVersion: v1
kind: Pod
spec: {}
{{- end }}
---
{{ include "b" . }}
`
	owners := object.At("metadata", "ownerReferences")
	for _, c := range []struct {
		start int
		path  object.Path
		want  string
	}{
		{2, "", "{2 1 2 21} true"},
		{2, object.At("metadata", "name"), "{7 3 7 28} true"},
		{2, object.AnnotationPath("é/hook"), "{11 5 11 19} true"},
		{2, object.AnnotationPath("included"), "{9 3 9 15} false"},
		{2, owners.Index(1).Key("uid"), "{15 5 15 11} true"},
		{2, owners.Index(2), "{12 3 12 19} false"},
		{2, object.At("spec"), "{2 1 2 21} false"},
		{17, object.At("kind"), "{18 1 18 10} true"},
		{22, object.At("kind"), "{22 1 22 20} false"},
		{99, object.At("kind"), "{23 1 23 1} false"},
	} {
		if got := fmt.Sprint(Scan(template).Locate(c.start, c.path)); got != c.want {
			t.Errorf("%s from line %d: got %s, want %s", c.path, c.start, got, c.want)
		}
	}
}
