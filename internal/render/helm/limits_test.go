package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/gob"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/prunelint/prunelint/internal/repo"
)

const soundTemplate = "{apiVersion: v1, kind: ConfigMap, metadata: {name: sound}}"

func aliasBomb() string {
	text := []byte("a0: &a0 [x, x]\n")
	for i := 1; i < 40; i++ {
		text = fmt.Appendf(text, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	return string(text)
}

// zeros returns an archive whose entries claim the given sizes. Those that are
// small enough to be worth writing are there in full.
func zeros(t *testing.T, sizes ...int64) string {
	t.Helper()
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	entries := tar.NewWriter(zipper)
	for i, size := range sizes {
		must(t, entries.WriteHeader(&tar.Header{Name: fmt.Sprint("chart/", i), Size: size}))
		_, err := entries.Write(make([]byte, min(size, 1<<20)))
		must(t, err)
	}
	must(t, zipper.Close())
	return packed.String()
}

func TestLimits(t *testing.T) {
	const bad, manifest = "app/templates/bad.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}}\n"
	megabyte := strings.Repeat("x", 1<<20)
	packedMegabyte := func(name string) files {
		return files{name + ".tgz/Chart.yaml": "{name: a, version: 1.0.0}", name + ".tgz/a": megabyte, name + ".tgz/b": megabyte}
	}
	twoArchives := packedMegabyte("app/charts/a")
	maps.Copy(twoArchives, packedMegabyte("app/charts/b"))
	for name, c := range map[string]struct {
		files files
		// want is in the summary, and rest says that the sound template is too.
		want string
		rest bool
	}{
		"loop":            {files{bad: "{{ range 9000000000000 }}{{ end }}"}, bad + " went over the limit of 500ms of processor time", true},
		"doubling":        {files{bad: `{{ $s := "x" }}{{ range 99 }}{{ $s = cat $s $s }}{{ end }}`}, bad + " went over the limit of 96 MiB of memory", true},
		"one allocation":  {files{bad: `{{ repeat 90000000000 "x" }}`}, bad + " went over the limit of 96 MiB of memory", true},
		"tpl recursion":   {files{bad: `{{ $t := "{{ tpl . . }}" }}{{ tpl $t $t }}`}, bad + " went over the limit of", true},
		"include itself":  {files{bad: `{{ include .Template.Name . }}`}, "failed at " + bad, true},
		"cyclic value":    {files{bad: `{{ $d := dict }}{{ set $d "d" $d }}`}, bad + " went over the limit of 96 MiB of memory", true},
		"output":          {files{bad: `{{ repeat 3000000 "x" }}`}, bad + " takes the chart's output over the limit of 2 MiB", true},
		"rendered bomb":   {files{bad: manifest + aliasBomb()}, bad + " renders YAML that cannot be read: aliases expand past the limit", true},
		"rendered anchor": {files{bad: manifest + "a: &a [*a]"}, bad + " renders YAML that cannot be read", true},
		"rendered copies": {files{bad: manifest + `a: &a {{ repeat 900000 "x" }}` + "\nb: [*a, *a, *a]"}, bad + " takes the chart's output over", true},
		"rendered depth":  {files{bad: manifest + `a: {{ repeat 100000 "[" }}`}, bad + " renders YAML that cannot be read", true},
		"fromYaml bomb":   {files{"app/b": aliasBomb(), bad: `{{ if (.Files.Get "b" | fromYaml).Error }}{{ fail "refused" }}{{ end }}`}, bad + ": refused", true},
		"fromYaml anchor": {files{bad: `{{ if (fromYaml "a: &a [*a]").Error }}{{ fail "refused" }}{{ end }}`}, bad + ": refused", true},
		"values bomb":     {files{"app/values.yaml": aliasBomb()}, "Helm cannot load app/values.yaml: aliases expand past the limit", false},
		"values anchor":   {files{"app/values.yaml": "a: &a [*a]"}, "Helm cannot load app/values.yaml", false},
		"values copies":   {files{"app/values.yaml": "a: &a " + megabyte + "\nb: [" + strings.Repeat("*a, ", 500) + "]"}, "Helm cannot load app/values.yaml: aliases expand past the limit", false},
		"chart bomb":      {files{"app/Chart.yaml": plainChart + aliasBomb()}, "Helm cannot load app/Chart.yaml: aliases expand past the limit", false},
		"chart anchor":    {files{"app/Chart.yaml": plainChart + "a: &a [*a]"}, "Helm cannot load app/Chart.yaml", false},
		"packed bomb":     {files{"app/charts/a.tgz/Chart.yaml": plainChart, "app/charts/a.tgz/values.yaml": aliasBomb()}, "app/charts/a.tgz/values.yaml: aliases expand past the limit", false},
		"huge entry":      {files{"app/charts/a.tgz": zeros(t, 8<<30)}, "Unpacking app/charts/a.tgz takes the chart over the limit of 3 MiB", false},
		"many entries":    {files{"app/charts/a.tgz": zeros(t, 1<<20, 1<<20, 1<<20, 1<<20)}, "Unpacking app/charts/a.tgz takes the chart over", false},
		"many archives":   {twoArchives, "Unpacking app/charts/b.tgz takes the chart over", false},
		"large files":     {files{"app/a": megabyte + megabyte, "app/b": megabyte + megabyte}, "app/b takes the chart over the limit of 3 MiB", false},
		"many files":      {files{"app/" + strings.Repeat("a/", 60) + "a": ""}, "The chart app is over the limit of 50 files", false},
	} {
		t.Run(name, func(t *testing.T) {
			r := NewRenderer()
			defer r.Close()
			r.limits = limits{CPU: time.Minute, Memory: 96 << 20, Chart: 3 << 20, Output: 2 << 20, Entries: 50}
			if name == "loop" {
				r.limits.CPU = 500 * time.Millisecond
			}
			c.files["app/templates/a.yaml"] = soundTemplate
			if c.files["app/Chart.yaml"] == "" {
				c.files["app/Chart.yaml"] = plainChart
			}
			batch := r.Render(t.Context(), c.files.fs(t), Release{Chart: "app"}, nil)
			got := summary(batch)
			if machine := strings.Contains(got, "went over"); batch.Transient != machine ||
				(machine || strings.Contains(got, "takes the chart")) && !batch.Faults[0].CutShort {
				t.Errorf("transient is %v, with %+v", batch.Transient, batch.Faults)
			}
			if !strings.Contains(got, c.want) || strings.Contains(got, "ConfigMap sound") != c.rest {
				t.Errorf("got %.500s\nwant %s", got, c.want)
			}
		})
	}
}

func TestLinks(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, files{
		"repo/app/Chart.yaml": plainChart, "repo/sub/Chart.yaml": "{name: sub, version: 1.0.0}", "repo/sub/templates/a.yaml": soundTemplate,
		"repo/app/templates/_a.tpl": "", "repo/app/charts/.keep": "", "outside.yaml": strings.ReplaceAll(soundTemplate, "sound", "outside"),
	}.fs(t)))
	for link, target := range map[string]string{
		"charts/sub": "../../sub", "templates/up": "..", "templates/self": "self", "templates/out.yaml": "../../../outside.yaml",
	} {
		if err := os.Symlink(filepath.FromSlash(target), filepath.Join(dir, "repo/app", link)); err != nil {
			t.Skip(err)
		}
	}
	repository, err := repo.Open(filepath.Join(dir, "repo"))
	must(t, err)
	defer repository.Close()
	tree, err := repository.Tree()
	must(t, err)
	batch := shared.Render(t.Context(), tree.FS, Release{Chart: "app"}, nil)
	got := summary(batch)
	if len(batch.Objects) != 1 || batch.Objects[0].Name != "sound" || len(batch.Faults) > 0 {
		t.Errorf("got %s", got)
	}
	for _, link := range []string{"up", "self", "out.yaml"} {
		if !strings.Contains(got, "gap at app/templates/"+link+"#") {
			t.Errorf("no gap for %s in\n%s", link, got)
		}
	}
}

var endless = files{"app/Chart.yaml": plainChart, "app/templates/a.yaml": "{{ range 9000000000000 }}{{ end }}"}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if got := shared.Render(ctx, endless.fs(t), Release{Chart: "app"}, nil); !got.Transient || !strings.Contains(summary(got), "gap at app/Chart.yaml") {
		t.Errorf("got %+v", got)
	}
}

// A parent that dies closes the worker's input, and does nothing else.
func TestWorkerEndsWithItsInput(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	worker := exec.CommandContext(t.Context(), self, workerArgument)
	stdin, err := worker.StdinPipe()
	must(t, err)
	stdout, err := worker.StdoutPipe()
	must(t, err)
	must(t, worker.Start())

	req := request{Release: Release{Chart: "app"}, Limits: defaultLimits}
	req.Bundle, _ = (&gatherer{fsys: endless.fs(t), release: req.Release, limits: req.Limits}).gather()
	must(t, req.encode(gob.NewEncoder(stdin)))
	must(t, gob.NewDecoder(stdout).Decode(new(reply)))
	must(t, stdin.Close())
	must(t, worker.Wait()) // at the limit on time it would end with exitCPU
}

func TestWorkersStartLateAndAreReused(t *testing.T) {
	r := NewRenderer()
	defer r.Close()
	for _, want := range []int{0, 1, 1} {
		if len(r.idle) != want {
			t.Fatalf("%d workers, want %d", len(r.idle), want)
		}
		r.Render(t.Context(), files{"app/Chart.yaml": plainChart}.fs(t), Release{Chart: "app"}, nil)
	}
}
