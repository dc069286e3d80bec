package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/prunelint/prunelint/internal/fixture"
)

// TestIncidents replays fixtures/incidents, whose README gives the format.
func TestIncidents(t *testing.T) {
	files, _ := filepath.Glob("../../fixtures/incidents/*.txtar")
	if len(files) == 0 {
		t.Fatal("no incidents")
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			t.Parallel()
			c := openIncident(t, file)
			switch {
			case c.commit("before") && c.commit("after"):
				c.checkFindings("diff", "HEAD~1")
			case !c.commit("repo"):
				t.Fatal("the case has no files")
			case c.want["impact"] != nil:
				c.checkImpact()
			default:
				c.checkFix(c.checkFindings("lint"))
			}
		})
	}
}

type incident struct {
	*testing.T
	archive *txtar.Archive
	dir     string
	want    map[string][]string
}

func openIncident(t *testing.T, file string) incident {
	archive := fixture.Read(t, file).Archive
	c := incident{t, archive, t.TempDir(), map[string][]string{}}
	for line := range strings.Lines(string(archive.Comment)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		value, _, _ = strings.Cut(value, " -- ")
		c.want[key] = append(c.want[key], value)
	}
	c.git("init", "-q")
	return c
}

// command returns a program that runs in the work tree.
func (c incident) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = c.dir, append(fixture.GitEnv(), "PATH="+os.Getenv("PATH"))
	return cmd
}

func (c incident) git(args ...string) {
	if out, err := c.command("git", args...).CombinedOutput(); err != nil {
		c.Fatalf("git %s: %v\n%s", args, err, out)
	}
}

// commit makes the work tree one folder of the archive, if it has that folder.
func (c incident) commit(folder string) bool {
	var tree txtar.Archive
	for _, f := range c.archive.Files {
		if name, ok := strings.CutPrefix(f.Name, folder+"/"); ok {
			tree.Files = append(tree.Files, txtar.File{Name: name, Data: f.Data})
		}
	}
	if tree.Files == nil {
		return false
	}
	c.git("rm", "-rq", "--ignore-unmatch", ".")
	if err := txtar.Write(&tree, c.dir); err != nil {
		c.Fatal(err)
	}
	c.git("add", "-A")
	c.git("commit", "-qm", folder)
	return true
}

func (c incident) contents() map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(c.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(c.dir, name))
		files[name] = string(data)
		return err
	})
	if err != nil {
		c.Fatal(err)
	}
	return files
}

type jsonObject struct{ Kind, Namespace, Name string }

// is compares with Kind/namespace/name. A chart that nothing deploys renders
// into default, so that stands for any namespace.
func (o jsonObject) is(selector string) bool {
	parts := strings.Split(selector, "/")
	return o.Kind == parts[0] && o.Name == parts[2] && (cmp.Or(o.Namespace, "-") == parts[1] || o.Namespace == "default")
}

type jsonFinding struct {
	Rule, Severity, Message string
	Object                  jsonObject
	Related                 []jsonFinding
	Location                struct {
		File string
		Line int
	}
}

func (f jsonFinding) names(selector string) bool {
	return f.Object.is(selector) || slices.ContainsFunc(f.Related, func(r jsonFinding) bool { return r.names(selector) })
}

type jsonReport struct {
	Findings []jsonFinding
	Gaps     []struct{ Reason string }
	Summary  struct{ Objects int }
	Effects  []struct {
		Object  jsonObject
		Outcome string
	}
	failed bool
}

func (r jsonReport) flagged() []jsonFinding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f jsonFinding) bool { return f.Severity == "note" })
}

func (c incident) run(args ...string) (r jsonReport) {
	var stderr bytes.Buffer
	cmd := c.command("prunelint", append(args, "--format", "json")...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if r.failed = cmd.ProcessState.ExitCode() == exitFindings; err != nil && !r.failed {
		c.Fatalf("%s: %v\n%s", args, err, &stderr)
	}
	if err := json.Unmarshal(out, &r); err != nil {
		c.Fatalf("%s: %v\n%s", args, err, out)
	}
	return r
}

func (c incident) checkFindings(args ...string) jsonReport {
	r := c.run(args...)
	flagged, files := r.flagged(), c.contents()
	if r.failed != (len(flagged) > 0) || r.Summary.Objects == 0 || len(r.Gaps) > 0 {
		c.Errorf("failed: %v, with %d findings, %d objects and gaps %v", r.failed, len(flagged), r.Summary.Objects, r.Gaps)
	}
	for _, want := range c.want["must-flag"] {
		selector, rules, _ := strings.Cut(want, " ")
		found := slices.ContainsFunc(flagged, func(f jsonFinding) bool {
			return want == "none" || slices.Contains(strings.Split(rules, "|"), f.Rule) && f.names(selector)
		})
		if found == (want == "none") {
			c.Errorf("must flag %s, and flags %v", want, flagged)
		}
	}
	for _, f := range r.Findings {
		if f.Severity != "note" && slices.ContainsFunc(c.want["must-not-flag"], f.Object.is) {
			c.Errorf("false alarm: %v", f)
		}
		if at := f.Location; at.Line < 1 || at.Line > strings.Count(files[at.File], "\n") {
			c.Errorf("%s points at %v, which does not exist", f.Rule, at)
		}
	}
	return r
}

func (c incident) checkFix(first jsonReport) {
	before := c.contents()
	c.run("fix")
	for _, f := range c.run("lint").flagged() {
		if slices.Contains(c.want["safe-fix-clears"], f.Rule) {
			c.Errorf("left by a safe fix: %v", f)
		}
	}
	c.run("fix", "--unsafe")
	after := c.contents()
	if c.run("fix", "--unsafe"); !maps.Equal(after, c.contents()) {
		c.Error("a second fix changed files")
	}
	if len(first.flagged()) == 0 && !maps.Equal(before, after) {
		c.Error("fix changed a correct repository")
	}
	last := c.run("lint")
	if last.Summary != first.Summary {
		c.Error("fix changed the number of objects")
	}
	for _, f := range last.flagged() {
		if c.want["fix-clears"] != nil || !slices.ContainsFunc(first.flagged(), func(old jsonFinding) bool { return old.Rule == f.Rule }) {
			c.Errorf("after fix: %v", f)
		}
	}
	for name := range before {
		if c.want["fix-only-adds"] != nil && !onlyAdds(before[name], after[name]) {
			c.Errorf("fix rewrote lines of %s:\n%s", name, after[name])
		}
	}
	for _, text := range c.want["fix-keeps"] {
		if !strings.Contains(strings.Join(slices.Collect(maps.Values(after)), "\n"), text) {
			c.Errorf("fix removed %s", text)
		}
	}
}

func onlyAdds(before, after string) bool {
	rest := strings.Split(after, "\n")
	for line := range strings.SplitSeq(before, "\n") {
		i := slices.Index(rest, line)
		if i < 0 {
			return false
		}
		rest = rest[i+1:]
	}
	return true
}

func (c incident) checkImpact() {
	effects := c.run("impact", c.want["impact"][0]).Effects
	for _, want := range []string{"deleted", "kept", "left", "stuck", "untouched"} {
		for _, selector := range c.want[want] {
			got := "untouched"
			for _, effect := range effects {
				if effect.Object.is(selector) {
					got = effect.Outcome
				}
			}
			if got != want {
				c.Errorf("%s is %s, want %s", selector, got, want)
			}
		}
	}
}
