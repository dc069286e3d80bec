package fix

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/prunelint/prunelint/fixers"
	"github.com/prunelint/prunelint/internal/config"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/locate"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// fileState is what planning needs to know of a file.
type fileState struct {
	// offLimits says why the file may not be edited, if so.
	offLimits error
	// intricate is set if an edit to its text may well be refused.
	intricate bool
}

// obstacle says why an object's own source may not be edited, if so.
func (p *Planner) obstacle(n *graph.Node) error {
	switch origin := n.Origin; {
	case encrypted(n.Body), origin.File == locate.StreamName && p.signedInStream()[origin.Template]:
		return errSigned
	case origin.Pinned:
		return errors.New("the object comes from a pinned revision; make the change in its files, and then move the pin")
	case n.FromForeignChart():
		return errors.New("the object comes from a chart archive; make the change through values or a post-renderer")
	case origin.Form == object.Generated:
		return errors.New("a generator makes the object; make the change there")
	}
	return p.file(n.Origin.File).offLimits
}

func (p *Planner) file(name string) fileState {
	return p.files.Get(name, func() fileState {
		data, err := p.texts.Read(name)
		if name != locate.StreamName {
			err = cmp.Or(p.offLimits(name, data), err)
		}
		return fileState{offLimits: err, intricate: fixers.Intricate(data)}
	})
}

func (p *Planner) offLimits(name string, data []byte) error {
	target := p.texts.FollowLinks(object.Place{File: name}).File
	for _, file := range [...]string{name, target} {
		if p.examined.Scope.Config.Excludes(file) {
			return fmt.Errorf("the edit belongs in %s, which the config excludes", file)
		}
	}
	switch text := yamlfile.ToUTF8(data); {
	case signed(text):
		return fmt.Errorf("an edit would break the SOPS checksum of %s; make it with sops", name)
	case saysDoNotEdit(text):
		return fmt.Errorf("%s says DO NOT EDIT; make the change in what generates it, or in a kustomize patch", name)
	}
	return uncommittable(p.texts.Tree, target)
}

// uncommittable says why a commit would not carry an edit to a file, if so. A
// file that the user names is listed whatever git ignores, and so is edited.
func uncommittable(tree repo.Tree, file string) error {
	has := func(name string) bool {
		_, err := fs.Lstat(tree.FS, name)
		return err == nil
	}
	// With no marker at its root, the tree lists only what was named.
	if len(tree.Under(file)) > 0 || !has(".git") && !has(config.FileName) {
		return nil
	}
	const wayOut = "so a commit here would not carry the edit; make the change upstream, through values, or in a kustomize patch"
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if has(path.Join(dir, ".git")) {
			return fmt.Errorf("%s lies in the submodule or nested repository %s, %s", file, dir, wayOut)
		}
	}
	return fmt.Errorf("git ignores %s, %s", file, wayOut)
}

// saysDoNotEdit looks in the comments that a file starts with.
func saysDoNotEdit(text []byte) bool {
	for line := range bytes.Lines(text[:min(len(text), 4096)]) {
		line = bytes.TrimSpace(line)
		comment := bytes.HasPrefix(line, []byte("#")) || bytes.HasPrefix(line, []byte("{{"))
		if comment && bytes.Contains(bytes.ToUpper(line), []byte("DO NOT EDIT")) {
			return true
		}
		if !comment && len(line) > 0 && !bytes.HasPrefix(line, []byte("---")) {
			break
		}
	}
	return false
}
