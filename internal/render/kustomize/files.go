package kustomize

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/reads"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/resolve"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// remoteEntry matches what kustomize would download or clone.
var remoteEntry = regexp.MustCompile(`(?i)^(git::)?([a-z][a-z0-9+.-]*://|github\.com[/:]|[a-z][a-z0-9-]*@[^/:]+[/:])`)

// found is what lies at a path.
type found struct {
	path  string // with no symbolic link in it
	isDir bool
	err   error
}

func (b *Builder) find(name string) found {
	return once(b, &b.found, name, func(b *Builder) found {
		if name == "." {
			return found{path: name, isDir: true}
		}
		parent := b.find(path.Dir(name))
		f := found{path: path.Join(parent.path, path.Base(name)), err: parent.err}
		if f.err != nil {
			return f
		}
		if !parent.isDir {
			f.err = fs.ErrNotExist
			return f
		}
		info, err := fs.Lstat(b.fsys, f.path)
		if err == nil && info.Mode()&fs.ModeSymlink != 0 {
			f.path = repo.Resolve(b.fsys, f.path)
			if info, err = fs.Lstat(b.fsys, f.path); err != nil || info.Mode()&fs.ModeSymlink != 0 {
				err = gap("The symbolic link %q leads to nothing in the repository, so it is not followed.", name)
			}
		}
		f.isDir, f.err = err == nil && info.IsDir(), err
		return f
	})
}

// locate finds what an entry of the kustomization in dir names. The path is
// empty where that is not in the repository.
func (b *Builder) locate(dir, entry string) found {
	name := path.Join(dir, entry)
	switch {
	case remoteEntry.MatchString(entry):
		return found{err: gap("%q is remote, and cannot be fetched. Copy it into the repository to have it checked.", resolve.DisplayURL(entry))}
	case entry == "":
		return found{err: fault("Give a path, or remove the entry.", "The entry names no file.")}
	case path.IsAbs(entry):
		return found{err: gap("The entry is an absolute path, and nothing outside the repository is read.")}
	case !fs.ValidPath(name):
		return found{err: gap("%q leads out of the repository, so it is not read.", entry)}
	}
	f := b.find(name)
	if reads.MountOf(f.path) != reads.MountOf(dir) {
		return found{err: gap("%q leads out of the remote base, which kustomize refuses.", entry)}
	}
	return f
}

// filesIn returns the kustomization files in dir, of which there should be one.
func (b *Builder) filesIn(dir string) []string {
	var files []string
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if f := b.locate(dir, name); f.err == nil && !f.isDir {
			files = append(files, f.path)
		}
	}
	return files
}

// read returns the content of a file, unless something else stands in for it.
func (b *Builder) read(file string) ([]byte, error) {
	data, err := fs.ReadFile(b.fsys, file)
	switch {
	case err != nil:
		return nil, unreadable(file, err)
	case bytes.HasPrefix(data, []byte("\x00GITCRYPT")):
		return nil, gap("%q is encrypted with git-crypt. Unlock the repository to have it checked.", file)
	case bytes.HasPrefix(data, []byte("version https://git-lfs.")):
		return nil, gap("%q is a Git LFS pointer. Run git lfs pull to have it checked.", file)
	}
	return data, nil
}

func unreadable(file string, err error) problem {
	if p, ok := errors.AsType[problem](err); ok {
		return p
	}
	return gap("%q cannot be read: %v.", file, repo.Cause(err))
}

// whyNot explains why f, which an entry names, was not found.
func (b *Builder) whyNot(f found, entry string) problem {
	switch {
	case !errors.Is(f.err, fs.ErrNotExist):
		return unreadable(f.path, f.err)
	case b.inSubmodule(f.path):
		return notCheckedOut(entry)
	case b.keptOutOfGit(f.path):
		return notInGit(entry)
	}
	return fault("Correct the path, or remove the entry.", "The kustomization names %q, which does not exist.", entry)
}

func notCheckedOut(entry string) problem {
	return gap("%q is in a Git submodule that is not checked out. Run git submodule update --init to have it checked.", entry)
}

func notInGit(entry string) problem {
	return gap("%q is kept out of Git, so what it holds is unknown.", entry)
}

var submodulePath = regexp.MustCompile(`(?m)^\s*path\s*=\s*(.*\S)`)

// inSubmodule reports whether name lies in a submodule that has no files here.
func (b *Builder) inSubmodule(name string) bool {
	text, _ := fs.ReadFile(b.fsys, ".gitmodules") // most repositories have none
	for _, match := range submodulePath.FindAllSubmatch(text, -1) {
		if dir := string(match[1]); repo.Within(name, dir) {
			entries, _ := fs.ReadDir(b.fsys, dir)
			return len(entries) == 0
		}
	}
	return false
}

// keptOutOfGit reports whether a missing file is git-ignored, or has an example
// or an encrypted copy beside it.
func (b *Builder) keptOutOfGit(name string) bool {
	ext := path.Ext(name)
	for _, mark := range []string{".example", ".sample", ".template", ".dist", ".enc", ".sops", ".gpg"} {
		if b.find(name+mark).err == nil || b.find(strings.TrimSuffix(name, ext)+mark+ext).err == nil {
			return true
		}
	}
	var ignored repo.IgnoreList
	for dir := range repo.Above(name) {
		if text, err := fs.ReadFile(b.fsys, path.Join(dir, ".gitignore")); err == nil {
			ignored.Add(dir, text)
		}
	}
	return ignored.Match(name)
}

// open returns the path of the file f, which an entry names, and records it as read.
func (l *layer) open(entry string, f found) (string, error) {
	switch {
	case f.err != nil:
		return "", l.whyNot(f, entry)
	case f.isDir:
		return "", fault("Name a file.", "%q is a folder, where a file is needed.", entry)
	}
	l.reads[f.path]++
	return f.path, nil
}

// load returns the path and content of the file that an entry names.
func (l *layer) load(entry string, at object.Place) (file string, data []byte, err error) {
	if file, err = l.open(entry, l.reach(entry, at, fileOnly)); err == nil {
		data, err = l.read(file)
		l.afford(len(data) / bytesPerStep)
	}
	return file, data, err
}

// loadValue returns the path and first document of the file that an entry names.
func (l *layer) loadValue(entry string, at object.Place) (string, object.Value, error) {
	file, data, err := l.load(entry, at)
	if err != nil {
		return "", object.Value{}, err
	}
	value, err := yamlfile.FirstValue(data)
	switch {
	case err != nil:
		err = fault("Correct its syntax.", "%q cannot be read: %v.", entry, err)
	case value.Get("sops", "mac").Exists():
		err = encrypted(file)
	}
	return file, value, err
}
