package change_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/prunelint/prunelint/internal/change"
	"github.com/prunelint/prunelint/internal/config"
	"github.com/prunelint/prunelint/internal/engine"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/report"
	"github.com/prunelint/prunelint/internal/selector"
	"github.com/prunelint/prunelint/rules"
)

func TestMain(m *testing.M) {
	helm.ServeIfWorker()
	os.Exit(m.Run())
}

// TestChanges runs testdata/*.txtar. A script's files are a repository, less
// those in spare/, and each of its paragraphs is one change:
//
//	edit FILE OLD NEW   replace the first OLD, or append if that is empty; \n is a new line
//	move OLD NEW        rename a file or a folder
//	drop NAME...        delete files or folders
//	deploy              make all that the base, and not the change
//	diff [ALLOW...]     print the change pack's report, and start again from the script's files
//	gives [LINE...]     the report has just these lines, by their beginnings
//
// Messages and remedies are printed to standard error, and each remedy is proved.
func TestChanges(t *testing.T) {
	renderer := helm.NewRenderer()
	t.Cleanup(renderer.Close)
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	for name, command := range map[string]func(*scenario, []string){
		"edit": (*scenario).edit, "move": (*scenario).move, "drop": (*scenario).drop,
		"deploy": (*scenario).deploy, "diff": (*scenario).diff, "gives": (*scenario).gives,
	} {
		commands[name] = func(ts *testscript.TestScript, _ bool, args []string) {
			s := ts.Value(scenarioKey{}).(*scenario)
			s.TestScript = ts
			command(s, args)
		}
	}
	testscript.Run(t, testscript.Params{Dir: "testdata", ContinueOnError: true, Cmds: commands, Setup: func(env *testscript.Env) error {
		files := fstest.MapFS{}
		err := fs.WalkDir(os.DirFS(env.WorkDir), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[name] = &fstest.MapFile{}
				files[name].Data, err = os.ReadFile(filepath.Join(env.WorkDir, name))
			}
			return err
		})
		env.Values[scenarioKey{}] = &scenario{t: t, helm: renderer, start: files, before: files, after: maps.Clone(files)}
		return err
	}})
}

type scenarioKey struct{}

type scenario struct {
	*testscript.TestScript
	t                    *testing.T
	helm                 *helm.Renderer
	start, before, after fstest.MapFS
	lines                []string
}

func (s *scenario) edit(args []string) {
	var text string
	if file := s.after[args[0]]; file != nil {
		text = string(file.Data)
	}
	old, now := strings.ReplaceAll(args[1], `\n`, "\n"), strings.ReplaceAll(args[2], `\n`, "\n")
	switch {
	case old == "":
		text += now + "\n"
	case !strings.Contains(text, old):
		s.Fatalf("%s has no %q", args[0], old)
	default:
		text = strings.Replace(text, old, now, 1)
	}
	s.after[args[0]] = &fstest.MapFile{Data: []byte(text)}
}

func (s *scenario) take(name string) fstest.MapFS {
	taken := fstest.MapFS{}
	for file, content := range s.after {
		if rest, ok := strings.CutPrefix(file, name); ok && (rest == "" || rest[0] == '/') {
			taken[rest] = content
			delete(s.after, file)
		}
	}
	if len(taken) == 0 {
		s.Fatalf("there is no %s", name)
	}
	return taken
}

func (s *scenario) move(args []string) {
	for rest, content := range s.take(args[0]) {
		s.after[args[1]+rest] = content
	}
}

func (s *scenario) drop(args []string) {
	for _, name := range args {
		s.take(name)
	}
}

func (s *scenario) deploy([]string) { s.before = maps.Clone(s.after) }

// revision returns a repository's files and its config.
func revision(files fstest.MapFS) (repo.Tree, config.Config, error) {
	files = maps.Clone(files)
	maps.DeleteFunc(files, func(name string, _ *fstest.MapFile) bool { return strings.HasPrefix(name, "spare/") })
	tree, err := repo.FromFS(files)
	tree.Remotes = []string{"https://git.example.com/gitops.git"}
	text, _ := fs.ReadFile(files, config.FileName) // most scripts have none
	cfg, configErr := config.Parse(config.FileName, text, rules.All())
	return tree, cfg, errors.Join(err, configErr)
}

// edited is a change to a repository.
type edited struct {
	helm          *helm.Renderer
	before, after fstest.MapFS
}

// diff returns the change pack's report, and the comparison that it tells of.
func (x edited) diff(ctx context.Context, allow ...string) (r *report.Report, c change.Change, err error) {
	var options change.Options
	for _, text := range allow {
		parsed, err := selector.Parse(text)
		if err != nil {
			return nil, c, err
		}
		options.Allow = append(options.Allow, parsed)
	}
	before, earlier, beforeErr := revision(x.before)
	after, cfg, afterErr := revision(x.after)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return nil, c, err
	}
	e := engine.Engine{Config: cfg, Helm: x.helm}
	e.Rules = slices.DeleteFunc(rules.All(), func(r lint.Rule) bool { return r.Pack != lint.Change })
	e.Rules = append(e.Rules, lint.Rule{Name: "probe", Pack: lint.Change, Severity: lint.Error, Check: func(p *lint.Pass) {
		if len(p.Change.Losses) > 0 {
			c = p.Change
		}
	}})
	r, err = e.Diff(ctx, engine.Base{Tree: before, Apps: earlier.Apps}, after, options)
	return r, c, err
}

func (s *scenario) diff(allow []string) {
	x := edited{s.helm, s.before, s.after}
	r, c, err := x.diff(s.t.Context(), allow...)
	s.Check(err)
	s.Check(x.proveRemedies(s.t.Context(), c))

	s.lines = nil
	say := func(format string, args ...any) { s.lines = append(s.lines, fmt.Sprintf(format, args...)) }
	for _, f := range r.Findings {
		rule := strings.Split(strings.Replace(string(f.Rule), "deletes-unknown", "unseen", 1), "-")[1]
		say("%s %s %s at %s", f.Severity, rule, f.Object, s.place(f.Location))
		fmt.Fprintln(s.Stderr(), f.Message, f.Remedy)
		for _, related := range f.Related {
			fmt.Fprintln(s.Stderr(), "see", s.place(related.Location), related.Message)
		}
	}
	for _, list := range []struct {
		name    string
		entries []report.Entry
	}{{"accepted", r.Change.Accepted}, {"unmanaged", r.Change.Unmanaged}, {"unknown", r.Change.Unknown}, {"harmless", r.Change.Harmless}} {
		for _, entry := range list.entries {
			say("%s %s: %s", list.name, entry.Object, entry.Reason)
		}
	}
	for _, gap := range r.Gaps {
		s.place(gap.Location)
		say("gap %s", gap.Reason)
	}
	fmt.Fprintln(s.Stdout(), strings.Join(s.lines, "\n"))
	s.before, s.after = s.start, maps.Clone(s.start)
}

// place fails unless the new revision has the line.
func (s *scenario) place(at report.Location) string {
	if file := s.after[at.File]; file == nil || at.Line < 1 || at.Line > strings.Count(string(file.Data), "\n") {
		s.Fatalf("%v is not in the new revision", at)
	}
	return fmt.Sprintf("%s:%d", at.File, at.Line)
}

func (s *scenario) gives(want []string) {
	if !slices.EqualFunc(s.lines, want, strings.HasPrefix) {
		s.Fatalf("got %q", s.lines)
	}
}
