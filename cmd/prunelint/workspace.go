package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/prunelint/prunelint/internal/cache"
	"github.com/prunelint/prunelint/internal/check"
	"github.com/prunelint/prunelint/internal/config"
	"github.com/prunelint/prunelint/internal/engine"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/locate"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/report"
	"github.com/prunelint/prunelint/internal/resolve"
	"github.com/prunelint/prunelint/internal/store"
	"github.com/prunelint/prunelint/rules"
)

// workspace is one repository or stream, with an engine configured for it.
type workspace struct {
	repo.Target
	// here is the current folder, with no link in its name.
	here   string
	dir    *repo.Dir
	engine *engine.Engine
	input  check.Input
	// configText is what the engine's config was read from.
	configText []byte
}

// inWorkspaces calls use for each repository that the paths lie in. No path
// means the current folder, and - means standard input. Progress may be on the
// terminal until use returns, so it should print nothing.
func inWorkspaces(c *cli.Context, paths []string, use func(*workspace) error) error {
	stream := slices.Contains(paths, "-")
	if stream && len(paths) > 1 {
		return errors.New("- reads standard input, and cannot be given with other paths")
	}
	if slices.Contains(paths, "") {
		return errors.New("a path is empty; name a file or a folder, or . for the current one")
	}
	if i := slices.IndexFunc(paths, isPipe); i >= 0 && !stream {
		return fmt.Errorf("%s is a pipe or a device, not a file; send its text to standard input, and name - as the path", paths[i])
	}
	if stream || len(paths) == 0 {
		paths = []string{"."}
	}
	targets, err := repo.Targets(paths, config.FileName, ".git")
	if err != nil {
		return err
	}
	for _, target := range targets {
		if err := inTarget(c, target, stream, use); err != nil {
			return err
		}
	}
	return nil
}

// isPipe is true of what a shell passes for <(command), and of /dev/stdin.
func isPipe(name string) bool {
	info, err := os.Stat(name)
	return name == "/dev/stdin" || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

// inWorkspace is inWorkspaces for a command that works on one repository.
func inWorkspace(c *cli.Context, paths []string, use func(*workspace) error) error {
	if targets, err := repo.Targets(paths, config.FileName, ".git"); err == nil && len(targets) > 1 {
		return fmt.Errorf("%s and %s are separate repositories; name paths in one", targets[0].Root, targets[1].Root)
	}
	return inWorkspaces(c, paths, use)
}

func inTarget(c *cli.Context, target repo.Target, stream bool, use func(*workspace) error) error {
	go kinds.Preload() // while git lists the files
	target = target.InWorkTree()
	dir, err := repo.Open(target.Root)
	if err != nil {
		return err
	}
	defer dir.Close()
	w := &workspace{Target: target, here: currentFolder(), dir: dir}
	w.engine = &engine.Engine{Rules: rules.All(), Snapshot: c.Bool("snapshot"), Helm: helm.NewRenderer()}
	defer w.engine.Helm.Close()
	if !stream && !c.Bool("no-cache") {
		w.engine.Cache = cache.Open(target.Root)
		defer w.engine.Cache.Close()
	}
	if dir, err := cache.Dir(); err == nil { // with no such folder, nothing is stored
		w.engine.Stored = resolve.NewStored(store.New(dir))
	}
	if w.engine.Config, err = w.readConfig(c.String("config")); err != nil {
		return err
	}
	w.engine.Config = w.engine.Config.In(w.Folder)
	if err := applyFlags(c, &w.engine.Config, w.engine.Rules); err != nil {
		return err
	}
	if stream {
		err = w.readStream(c)
	} else {
		err = w.listFiles()
	}
	if err != nil {
		return err
	}
	tuneCollector(len(w.input.Tree.Files))
	shown := startProgress(c.App.ErrWriter, "reading and rendering")
	defer shown.stop()
	w.engine.Progress = shown.update
	return use(w)
}

func (w *workspace) readConfig(named string) (config.Config, error) {
	if named != "" {
		data, err := os.ReadFile(named)
		if err != nil {
			return config.Config{}, fmt.Errorf("--config: %w", err)
		}
		absolute, _ := filepath.Abs(named) // on failure the name stays as it was given
		if relative, err := filepath.Rel(w.Root, absolute); err == nil && filepath.IsLocal(relative) {
			named = relative
		}
		w.configText = data
		return config.Parse(filepath.ToSlash(named), data, w.engine.Rules)
	}
	data, err := fs.ReadFile(w.dir.FS(), w.ownConfig())
	if errors.Is(err, fs.ErrNotExist) {
		if misnamed := ".prunelint.yml"; exists(filepath.Join(w.Root, w.Folder, misnamed)) {
			return config.Config{}, fmt.Errorf("%s is not read; rename it to %s", misnamed, config.FileName)
		}
		return config.Config{}, nil
	}
	if err != nil {
		return config.Config{}, err
	}
	w.configText = data
	return config.Parse(w.ownConfig(), data, w.engine.Rules)
}

// ownConfig is the file that is read without --config.
func (w *workspace) ownConfig() string { return path.Join(w.Folder, config.FileName) }

func (w *workspace) listFiles() (err error) {
	w.input.Paths = w.Paths
	if w.Marked {
		w.input.Tree, err = w.dir.Tree(w.Paths...)
	} else {
		w.input.Tree, err = w.dir.Only(w.Paths...)
	}
	return err
}

func (w *workspace) readStream(c *cli.Context) error {
	data, err := repo.ReadStream(c.App.Reader)
	if err != nil {
		return fmt.Errorf("standard input: %w", err)
	}
	w.input.Stream = data
	// Findings in Helm's output point at the templates, if those are here.
	if w.Marked && bytes.Contains(data, []byte("/templates/")) {
		w.input.Tree, err = w.dir.Tree()
	}
	return err
}

// requireManifests fails a folder or a stream in which nothing was found, as it
// is most likely the wrong one. Named files may be any that a commit holds.
func (w *workspace) requireManifests(r *report.Report) error {
	switch {
	case r.Summary.Objects+r.Summary.Files+len(r.Findings)+len(r.Gaps) > 0:
	case w.input.Stream != nil:
		return errors.New("standard input holds no manifest; one has apiVersion, kind and metadata")
	case w.HasFolder && len(w.engine.Config.Exclude) > 0:
		return fmt.Errorf("no manifest, kustomization or chart in %s that the config does not exclude; name a folder that has some", w.pathIn(report.Text, w.Paths[0]))
	case w.HasFolder:
		return fmt.Errorf("no manifest, kustomization or chart in %s; name a folder that has some", w.pathIn(report.Text, w.Paths[0]))
	}
	return nil
}

// pathIn names a file for a format: from the current folder for people, and for
// tools from the top of the git work tree, as code hosts expect.
func (w *workspace) pathIn(format report.Format, file string) string {
	if file == "" || file == locate.StreamName {
		return file
	}
	absolute := filepath.Join(w.Root, file)
	relative, err := filepath.Rel(w.here, absolute)
	switch {
	case format != report.Text && (w.Marked || !filepath.IsLocal(relative)):
		return file
	case err != nil || len(relative) > len(absolute):
		return absolute
	}
	return filepath.ToSlash(relative)
}

// currentFolder returns "" if there is none, which makes paths absolute.
func currentFolder() string {
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	return here
}
