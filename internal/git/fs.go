package git

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing/fstest"
	"time"
)

// maxLinks bounds the symbolic links followed for one name.
const maxLinks = 40

var (
	errEscapes  = errors.New("a symbolic link leads out of the repository")
	errLoop     = errors.New("too many levels of symbolic links")
	errIsFolder = errors.New("is a directory")
	errNoFolder = errors.New("not a directory")
)

// find follows name through the revision's symbolic links, the last one only
// if follow is set. With no entry and no error, the work tree answers for at.
func (v *Revision) find(name string, follow bool) (e *entry, at string, err error) {
	if !fs.ValidPath(name) {
		return nil, "", fs.ErrInvalid
	}
	e, at = v.entries["."], "."
	for rest, links := name, 0; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		next := path.Join(at, part)
		found := v.entries[next]
		switch {
		case !fs.ValidPath(next):
			return nil, "", errEscapes
		case found == nil && e.lent, found != nil && found.lent && len(found.children) == 0 && v.onDisk(next):
			return nil, path.Join(next, rest), nil
		case found == nil:
			return nil, "", fs.ErrNotExist
		case found.mode != fs.ModeSymlink || rest == "" && !follow:
			e, at = found, next
			continue
		}
		target, err := v.read(found)
		switch links++; {
		case err != nil:
			return nil, "", err
		case bytes.HasPrefix(target, []byte("/")):
			return nil, "", errEscapes
		case links > maxLinks:
			return nil, "", errLoop
		}
		rest = strings.TrimSuffix(string(target)+"/"+rest, "/")
	}
	return e, at, nil
}

func (v *Revision) onDisk(name string) bool {
	_, err := fs.Lstat(v.work, name)
	return err == nil
}

func (v *Revision) read(e *entry) ([]byte, error) {
	switch {
	case e.IsDir():
		return nil, errIsFolder
	case e.hash == "":
		return nil, fs.ErrNotExist // an ignored file that has left the disk
	case e.size > v.maxSize:
		return nil, fmt.Errorf("larger than the limit of %d MiB", v.maxSize>>20)
	}
	return v.blobs.read(e.hash, e.size)
}

// ask answers a call about name from its entry, or else from the work tree.
func ask[T any](v *Revision, name string, follow bool, lent func(fs.FS, string) (T, error), own func(*entry, string) (T, error)) (T, error) {
	var answer T
	e, at, err := v.find(name, follow)
	if err == nil && e == nil {
		return lent(v.work, at)
	}
	if err == nil {
		answer, err = own(e, at)
	}
	if err != nil {
		return answer, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	return answer, nil
}

// Open implements fs.FS, for files alone.
func (v *Revision) Open(name string) (fs.File, error) {
	data, err := v.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return fstest.MapFS{name: {Data: data}}.Open(name)
}

// ReadDir implements fs.ReadDirFS.
func (v *Revision) ReadDir(name string) ([]fs.DirEntry, error) {
	return ask(v, name, true, fs.ReadDir, v.list)
}

// ReadFile implements fs.ReadFileFS.
func (v *Revision) ReadFile(name string) ([]byte, error) {
	return ask(v, name, true, fs.ReadFile, v.content)
}

// BlobID returns git's name for the bytes that ReadFile gives, without reading
// them. ok is false where the revision alone does not settle those bytes.
func (v *Revision) BlobID(name string) (id string, ok bool) {
	e, at, err := v.find(name, true)
	if err != nil || e == nil || e.hash == "" || e.size > v.maxSize {
		return "", false
	}
	if info, err := fs.Stat(v.work, at); err == nil && info.Size() > e.size {
		return "", false // content may give the file CRLF line ends
	}
	return e.hash, true
}

// Stat implements fs.StatFS.
func (v *Revision) Stat(name string) (fs.FileInfo, error) {
	return ask(v, name, true, fs.Stat, func(e *entry, _ string) (fs.FileInfo, error) { return e.named(name), nil })
}

// Lstat implements fs.ReadLinkFS.
func (v *Revision) Lstat(name string) (fs.FileInfo, error) {
	return ask(v, name, false, fs.Lstat, func(e *entry, _ string) (fs.FileInfo, error) { return e, nil })
}

// ReadLink implements fs.ReadLinkFS.
func (v *Revision) ReadLink(name string) (string, error) {
	return ask(v, name, false, fs.ReadLink, func(e *entry, _ string) (string, error) {
		if e.mode != fs.ModeSymlink {
			return "", fs.ErrInvalid
		}
		target, err := v.read(e)
		return string(target), err
	})
}

// content returns a file's bytes. Where git checked the same text out with CRLF
// line ends, it returns those, or every generated ConfigMap would seem to change.
func (v *Revision) content(e *entry, at string) ([]byte, error) {
	data, err := v.read(e)
	if err != nil {
		return nil, err
	}
	lines := int64(bytes.Count(data, []byte("\n")))
	if info, err := fs.Stat(v.work, at); err == nil && lines > 0 && info.Size() == e.size+lines {
		converted := bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
		if onDisk, err := fs.ReadFile(v.work, at); err == nil && bytes.Equal(onDisk, converted) {
			return converted, nil
		}
	}
	return data, nil
}

// list returns a folder's entries in order of name.
func (v *Revision) list(e *entry, at string) ([]fs.DirEntry, error) {
	if !e.IsDir() {
		return nil, errNoFolder
	}
	var list []fs.DirEntry
	for _, child := range e.children {
		list = append(list, fs.FileInfoToDirEntry(child))
	}
	if e.lent {
		lent, _ := fs.ReadDir(v.work, at) // a folder that is not on the disk lends nothing
		list = append(list, slices.DeleteFunc(lent, func(d fs.DirEntry) bool { return v.entries[path.Join(at, d.Name())] != nil })...)
	}
	slices.SortFunc(list, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return list, nil
}

// named returns the entry as it looks through a symbolic link of that name.
func (e *entry) named(name string) *entry {
	return &entry{name: path.Base(name), mode: e.mode, size: e.size}
}

func (e *entry) Name() string       { return e.name }
func (e *entry) Size() int64        { return e.size }
func (e *entry) Mode() fs.FileMode  { return e.mode | 0o444 }
func (e *entry) ModTime() time.Time { return time.Time{} }
func (e *entry) IsDir() bool        { return e.mode.IsDir() }
func (e *entry) Sys() any           { return nil }
