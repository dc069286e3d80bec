package store

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/prunelint/prunelint/internal/repo"
)

// Open returns an entry's files and their sorted names. A chart or a file is the
// one file e.File. A tree's archive stays open.
func (s *Store) Open(e Entry) (repo.Tree, error) {
	tree, err := s.open(e)
	if err != nil {
		return repo.Tree{}, fmt.Errorf("the stored copy is damaged (%w); run `prunelint fetch`", err)
	}
	return tree, nil
}

func (s *Store) open(e Entry) (repo.Tree, error) {
	if e.File != "" {
		content, err := os.ReadFile(s.path(e))
		if err == nil && Hash(content) != e.Content {
			err = errors.New("its hash has changed")
		}
		return repo.Single(e.File, content), err
	}
	archive, err := zip.OpenReader(s.path(e)) // it checks each file's CRC on reading
	if err != nil {
		return repo.Tree{}, err
	}
	var files []string
	links := map[string]*zip.File{}
	for _, file := range archive.File {
		files = append(files, strings.TrimSuffix(file.Name, "/"))
		if file.Mode().Type() == fs.ModeSymlink {
			links[file.Name] = file
		}
	}
	if len(links) == 0 {
		return repo.Tree{FS: archive, Files: files}, nil
	}
	return repo.Tree{FS: linked{unfollowed{archive, links}}, Files: files}, nil
}

// unfollowed is an archive whose symbolic links can be read, but lead nowhere.
type unfollowed struct {
	fs.FS
	links map[string]*zip.File
}

func (u unfollowed) Lstat(name string) (fs.FileInfo, error) { return fs.Stat(u.FS, name) }

func (u unfollowed) ReadLink(name string) (string, error) {
	if u.links[name] == nil {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	target, err := fs.ReadFile(u.FS, name)
	return string(target), err
}

// linked follows symbolic links, within the archive alone.
type linked struct{ archive unfollowed }

func (l linked) Open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	target := repo.Resolve(l.archive, name)
	if l.archive.links[target] != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("a symbolic link loops or leads out of the source")}
	}
	return l.archive.Open(target)
}

// own returns a name with the links followed in all but its last part.
func (l linked) own(name string) string {
	if !fs.ValidPath(name) {
		return name
	}
	return path.Join(repo.Resolve(l.archive, path.Dir(name)), path.Base(name))
}

func (l linked) Lstat(name string) (fs.FileInfo, error) { return l.archive.Lstat(l.own(name)) }
func (l linked) ReadLink(name string) (string, error)   { return l.archive.ReadLink(l.own(name)) }
