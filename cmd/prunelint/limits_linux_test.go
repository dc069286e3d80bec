package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

const (
	head      = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\n"
	chart     = "{apiVersion: v2, name: c, version: 1.0.0}\n"
	plainJob  = "apiVersion: batch/v1\nkind: Job\nmetadata: {name: j}\nspec:\n  template: {}\n"
	fluxApp   = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: f, namespace: flux-system}\nspec: {path: k, sourceRef: {kind: GitRepository, name: flux-system}}\n"
	selfAlias = "x: &a [*a]\n"
)

func aliasBomb() string {
	var text strings.Builder
	text.WriteString("a0: &a0 [x, x, x, x, x, x, x, x, x]\n")
	for i := 1; i < 12; i++ {
		fmt.Fprintf(&text, "a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	return text.String()
}

// archiveBomb returns a chart archive that unpacks to 4 GiB.
func archiveBomb(t *testing.T) string {
	const chunk, chunks = 4 << 20, 1024
	zip := func(data []byte) string {
		var out bytes.Buffer
		w := gzip.NewWriter(&out)
		if _, err := w.Write(data); errors.Join(err, w.Close()) != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	var header bytes.Buffer
	if err := tar.NewWriter(&header).WriteHeader(&tar.Header{Name: "sub/values.yaml", Size: chunk * chunks}); err != nil {
		t.Fatal(err)
	}
	return zip(header.Bytes()) + strings.Repeat(zip(make([]byte, chunk)), chunks)
}

// writeTree takes "-> target" as a symbolic link, and "|" as a named pipe.
func writeTree(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		name = filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		switch target, isLink := strings.CutPrefix(text, "-> "); {
		case isLink:
			err = errors.Join(err, os.Symlink(target, name))
		case text == "|":
			err = errors.Join(err, syscall.Mkfifo(name, 0o644))
		default:
			err = errors.Join(err, os.WriteFile(name, []byte(text), 0o644))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// limited returns prunelint in dir, under a limit as the shell's ulimit takes it.
func limited(dir, limit string, args ...string) *exec.Cmd {
	cmd := exec.Command("sh", append([]string{"-c", "ulimit " + limit + `; exec prunelint "$@"`, "sh"}, args...)...)
	cmd.Dir = dir
	return cmd
}

const oneGiB = "-d 1048576"

// TestBadInput checks that the answer names the file and the cause, within
// 1 GiB, and that the Job beside the bad input is still linted.
func TestBadInput(t *testing.T) {
	type files = map[string]string
	type badCase struct {
		files files
		want  string
	}
	listing := "resources: [bad.yaml]\n"
	copying := func(from string) string {
		return listing + "replacements: [{source: {name: c, fieldPath: " + from + "}, targets: [{select: {name: c}, fieldPaths: [to.*.x]}]}]\n"
	}
	list := func(n int) string { return "[" + strings.Repeat("{x: {}}, ", n) + "]\n" }
	crowd := strings.Repeat("---\n"+head+"x: "+list(1000), 300)
	cases := map[string]badCase{
		"copies by wildcard": {
			files{"k/kustomization.yaml": copying("from"), "k/bad.yaml": head + "from: " + list(5000) + "to: " + list(5000)}, `kustomization.yaml.*limit`,
		},
		"copies into the source": {files{"k/kustomization.yaml": copying("to"), "k/bad.yaml": head + "to: " + list(40)}, `kustomization.yaml.*limit`},
		"large build": {
			files{"flux.yaml": fluxApp, "k/a.yaml": crowd, "k/bad.yaml": crowd}, `flux.yaml.*bad.yaml.*limit of \d+ YAML nodes`,
		},
		"pipe":            {files{"bad.yaml": "|"}, `bad.yaml.*not a regular file`},
		"pipe in a build": {files{"k/kustomization.yaml": listing, "k/bad.yaml": "|"}, `bad.yaml.*not a regular file`},
		"pipe in a chart": {files{"c/Chart.yaml": chart, "c/templates/bad.yaml": "|"}, `bad.yaml.*not a regular file`},
		"link loop":       {files{"bad.yaml": "-> b.yaml", "b.yaml": "-> bad.yaml", "d/up": "-> .."}, `bad.yaml.*symbolic links`},
		"link loop in a build": {
			files{"k/kustomization.yaml": "resources: [again]\n", "k/again": "-> ."}, `kustomization.yaml.*(itself|cycle|deep|symbolic links)`,
		},
		"archive":         {files{"c/Chart.yaml": chart, "c/charts/sub-1.0.0.tgz": archiveBomb(t)}, `sub-1.0.0.tgz.*\d+ MiB`},
		"endless loop":    {files{"c/Chart.yaml": chart, "c/templates/bad.yaml": "{{ range 1000000000000 }}{{ end }}"}, `bad.yaml.*limit`},
		"endless output":  {files{"c/Chart.yaml": chart, "c/templates/bad.yaml": "{{ range 1000000000000 }}some text{{ end }}"}, `bad.yaml.*limit`},
		"endless memory":  {files{"c/Chart.yaml": chart, "c/templates/bad.yaml": `{{ $s := "x" }}{{ range 64 }}{{ $s = print $s $s }}{{ end }}`}, `bad.yaml.*limit`},
		"endless include": {files{"c/Chart.yaml": chart, "c/templates/bad.yaml": `{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`}, `bad.yaml`},
	}
	for name, bad := range badYAML() {
		cases[name] = badCase{files{"bad.yaml": head + bad.text}, `bad.yaml.*` + bad.cause}
		cases[name+" in a build"] = badCase{files{"k/kustomization.yaml": listing, "k/bad.yaml": head + bad.text}, `bad.yaml.*` + bad.cause}
		cases[name+" in a kustomization"] = badCase{files{"k/kustomization.yaml": bad.text}, `kustomization.yaml.*` + bad.cause}
		cases[name+" in values"] = badCase{files{"c/Chart.yaml": chart, "c/values.yaml": bad.text}, `values.yaml.*` + bad.cause}
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.files["job.yaml"] = plainJob
			cmd := limited(writeTree(t, c.files), oneGiB, "lint", "--format", "github")
			out, _ := cmd.CombinedOutput()
			if cmd.ProcessState.ExitCode() != exitFindings || !regexp.MustCompile(c.want).Match(out) || !bytes.Contains(out, []byte("job-without-ttl")) {
				t.Errorf("%v, want %s in:\n%.2000s", cmd.ProcessState, c.want, out)
			}
		})
	}
}

func badYAML() map[string]struct{ text, cause string } {
	return map[string]struct{ text, cause string }{
		"alias bomb":            {aliasBomb(), `alias.*limit|limit.*alias`},
		"self-referring anchor": {selfAlias, `(itself|own anchor)`},
		"nesting":               {"x: " + strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000) + "\n", `nest.*\d+`},
	}
}

func TestLargeDocumentsOnManyCores(t *testing.T) {
	files := map[string]string{}
	for i := range 8 {
		files[fmt.Sprintf("%d.yaml", i)] = head + "x: &a\n" + strings.Repeat("- a\n", 600_000)
	}
	cmd := limited(writeTree(t, files), oneGiB, "lint", "--fail-on", "never")
	cmd.Env = append(os.Environ(), "GOMAXPROCS=8")
	if out, err := cmd.CombinedOutput(); err != nil || !bytes.Contains(out, []byte("8 objects")) {
		t.Errorf("%v:\n%.2000s", err, out)
	}
}

func TestSearchForHarmfulFixesEnds(t *testing.T) {
	var jobs strings.Builder
	for i := range 50 {
		jobs.WriteString("---\n" + strings.Replace(plainJob, "name: j", fmt.Sprint("name: j", i), 1))
	}
	dir := writeTree(t, map[string]string{
		"Chart.yaml": chart, "templates/jobs.yaml": jobs.String(),
		"templates/sum.yaml": head + `data: {sum: "{{ include "c/templates/jobs.yaml" . | sha256sum }}"}`,
	})
	out, _ := limited(dir, oneGiB, "fix", "--unsafe", "--deployer", "kubectl", "--notes").CombinedOutput()
	if kept, _ := os.ReadFile(filepath.Join(dir, "templates/jobs.yaml")); string(kept) != jobs.String() || !bytes.Contains(out, []byte("limit of 100 tries")) {
		t.Errorf("%.2000s", out)
	}
}

func TestNothingOutsideIsRead(t *testing.T) {
	const outside = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata:\n  name: private\n"
	top := writeTree(t, map[string]string{
		"out/claim.yaml": outside, "out/kustomization.yaml": "resources: [claim.yaml]\n",
		"out/chart/Chart.yaml": chart, "out/chart/templates/claim.yaml": outside, "out/values.yaml": "name: private\n",
		"repo/.prunelint.yaml": "{}\n", "repo/job.yaml": plainJob,
		"repo/link.yaml": "-> ../out/claim.yaml", "repo/folder": "-> ../out",
		"repo/a/kustomization.yaml": "resources: [../../out, ../../out/claim.yaml, ../folder]\n",
		"repo/b/Chart.yaml":         "{apiVersion: v2, name: b, version: 1.0.0, dependencies: [{name: c, version: 1.0.0, repository: file://../../out/chart}]}\n",
		"repo/c/Chart.yaml":         chart, "repo/c/templates/claim.yaml": "-> ../../../out/claim.yaml",
		"repo/apps.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\nspec: {source: {path: ../out}}\n---\n" +
			"apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: f}\nspec: {path: folder, prune: true}\n",
	})
	for _, args := range [][]string{{"lint", "--notes"}, {"lint", "link.yaml"}, {"fix", "--unsafe"}} {
		out, _ := limited(filepath.Join(top, "repo"), oneGiB, args...).CombinedOutput()
		if bytes.Contains(out, []byte("private")) || !bytes.Contains(out, []byte("link.yaml")) {
			t.Errorf("%s:\n%s", args, out)
		}
	}
	for _, name := range []string{"out/claim.yaml", "out/chart/templates/claim.yaml"} {
		if data, _ := os.ReadFile(filepath.Join(top, name)); string(data) != outside {
			t.Errorf("%s became:\n%s", name, data)
		}
	}
}

// A limit on the size of files fails a write part way, as a full disk does.
func TestFixOnAFullDisk(t *testing.T) {
	large := plainJob + strings.Repeat("# padding\n", 1000)
	dir := writeTree(t, map[string]string{"large.yaml": large, "small.yaml": plainJob})
	cmd := limited(dir, "-f 2", "fix", "--unsafe")
	out, _ := cmd.CombinedOutput()
	kept, _ := os.ReadFile(filepath.Join(dir, "large.yaml"))
	fixed, _ := os.ReadFile(filepath.Join(dir, "small.yaml"))
	entries, _ := os.ReadDir(dir)
	if cmd.ProcessState.ExitCode() != exitTrouble || !bytes.Contains(out, []byte("large.yaml is unchanged")) {
		t.Errorf("%v:\n%s", cmd.ProcessState, out)
	}
	if string(kept) != large || string(fixed) == plainJob || len(entries) != 2 {
		t.Errorf("left %d of %d bytes, %q and %v", len(kept), len(large), fixed, entries)
	}
}

func TestFixKilledWhileWriting(t *testing.T) {
	padding := strings.Repeat("# padding\n", 2000)
	old, fixed := padding+plainJob, padding+plainJob+"  ttlSecondsAfterFinished: 86400\n"
	files := map[string]string{}
	for i := range 300 {
		files[fmt.Sprintf("%03d.yaml", i)] = old
	}
	dir := writeTree(t, files)
	cmd := limited(dir, oneGiB, "fix", "--unsafe")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	read := func(name string) string {
		data, _ := os.ReadFile(filepath.Join(dir, name))
		return string(data)
	}
	for read("010.yaml") == old && len(ended) == 0 {
		continue
	}
	_ = cmd.Process.Kill() // it may have ended
	<-ended
	for name := range files {
		if text := read(name); text != fixed && (text != old || name <= "010.yaml") {
			t.Errorf("%s holds %d bytes", name, len(text))
		}
	}
}
