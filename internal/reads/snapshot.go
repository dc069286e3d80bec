// Package reads records what a piece of work asks of a tree of files, so that its
// result can be used again wherever the answers are the same.
package reads

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"sync"
	"time"

	"github.com/prunelint/prunelint/internal/memo"
)

// Files of up to maxRecentFile bytes are held for a second read, and maxRecent in all.
const maxRecentFile, maxRecent = 1 << 20, 32 << 20

// Snapshot is a file system that is taken not to change. It spares system calls:
// a confined file system opens each folder on the way to a file, which otherwise
// costs more than parsing it.
type Snapshot struct {
	fsys     fs.FS
	listings memo.Map[string, listing]
	digests  memo.Map[question, string]
	mounts   sync.Map // of fs.FS, by folder

	mu         sync.Mutex
	recent     map[string][]byte
	recentSize int
}

type listing struct {
	entries []fs.DirEntry
	byName  map[string]fs.DirEntry
	err     error
}

// NewSnapshot returns a snapshot of fsys, or fsys if it is one.
func NewSnapshot(fsys fs.FS) *Snapshot {
	if s, ok := fsys.(*Snapshot); ok {
		return s
	}
	return &Snapshot{fsys: fsys, recent: map[string][]byte{}}
}

// Open implements fs.FS.
func (s *Snapshot) Open(name string) (fs.File, error) { return s.fsys.Open(name) }

// ReadFile implements fs.ReadFileFS.
func (s *Snapshot) ReadFile(name string) ([]byte, error) {
	data, err := s.read(name)
	if len(data) <= maxRecentFile {
		data = bytes.Clone(data)
	}
	return data, err
}

// read returns bytes that may be shared.
func (s *Snapshot) read(name string) ([]byte, error) {
	s.mu.Lock()
	data, ok := s.recent[name]
	s.mu.Unlock()
	if ok {
		return data, nil
	}
	data, err := fs.ReadFile(s.fsys, name)
	if err != nil || len(data) > maxRecentFile {
		return data, uniform(name, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.recentSize += len(data); s.recentSize > maxRecent {
		s.recentSize = len(data)
		clear(s.recent)
	}
	s.recent[name] = data
	return data, nil
}

// Release says that a file is unlikely to be read again.
func (s *Snapshot) Release(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recentSize -= len(s.recent[name])
	delete(s.recent, name)
}

// IsSlight reports whether parsing a file costs less than to look its result up.
func (s *Snapshot) IsSlight(name string) bool {
	const largest = 2 << 10
	if _, inGit := s.fsys.(blobNamer); inGit {
		return false
	}
	data, err := s.read(name)
	return err == nil && len(data) <= largest
}

// ReadDir implements fs.ReadDirFS.
func (s *Snapshot) ReadDir(name string) ([]fs.DirEntry, error) {
	l := s.list(name)
	return append([]fs.DirEntry(nil), l.entries...), l.err
}

func (s *Snapshot) list(dir string) listing {
	return s.listings.Get(dir, func() listing {
		entries, err := fs.ReadDir(s.fsys, dir)
		l := listing{entries, make(map[string]fs.DirEntry, len(entries)), uniform(dir, err)}
		for _, entry := range entries {
			l.byName[entry.Name()] = entry
		}
		return l
	})
}

// Stat implements fs.StatFS.
func (s *Snapshot) Stat(name string) (fs.FileInfo, error) { return s.stat(name, fs.Stat) }

// Lstat implements fs.ReadLinkFS.
func (s *Snapshot) Lstat(name string) (fs.FileInfo, error) { return s.stat(name, fs.Lstat) }

// ReadLink implements fs.ReadLinkFS.
func (s *Snapshot) ReadLink(name string) (string, error) {
	if info, err := s.Lstat(name); err != nil {
		return "", err
	} else if info.Mode()&fs.ModeSymlink == 0 {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	return fs.ReadLink(s.fsys, name)
}

// stat answers from the folder's listing, and leaves links and errors to direct.
func (s *Snapshot) stat(name string, direct func(fs.FS, string) (fs.FileInfo, error)) (fs.FileInfo, error) {
	if name != "." && fs.ValidPath(name) {
		l := s.list(path.Dir(name))
		switch entry := l.byName[path.Base(name)]; {
		case l.err == nil && entry == nil, errors.Is(l.err, fs.ErrNotExist):
			return nil, uniform(name, fs.ErrNotExist)
		case l.err == nil && entry.Type()&fs.ModeSymlink == 0:
			return listedInfo{entry}, nil
		}
	}
	info, err := direct(s.fsys, name)
	return info, uniform(name, err)
}

// uniform words a missing file alike on disk and in a revision, as one result may serve both.
func uniform(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	return err
}

// Digest identifies a file's content, or the reason why it has none.
func (s *Snapshot) Digest(name string) string { return s.digest(question{Content, name}) }

// Unchanged reports whether a read of a file or folder still has its answer.
func (s *Snapshot) Unchanged(r Read) bool { return s.digest(question{r.Op, r.Name}) == r.Digest }

type question struct {
	op   Op
	name string
}

// blobNamer is a git revision.
type blobNamer interface {
	BlobID(name string) (id string, ok bool)
}

func (s *Snapshot) digest(q question) string {
	return s.digests.Get(q, func() string { return s.answer(q) })
}

func (s *Snapshot) answer(q question) string {
	switch q.op {
	case Stat:
		return typeDigest(s.Stat(q.name))
	case Lstat:
		return typeDigest(s.Lstat(q.name))
	case Link:
		return orFailure(s.ReadLink(q.name))
	case Small:
		info, err := s.Stat(q.name)
		return fmt.Sprint(err == nil && s.Digest(q.name)[0] == '=' && info.Size() <= MaxSmall)
	case List:
		l, sum := s.list(q.name), sha256.New()
		for _, entry := range l.entries {
			fmt.Fprintf(sum, "%s\x00%d\x00", entry.Name(), entry.Type())
		}
		return orFailure(string(sum.Sum(nil)), l.err)
	default:
		if revision, ok := s.fsys.(blobNamer); ok {
			if id, ok := revision.BlobID(q.name); ok {
				raw, err := hex.DecodeString(id)
				return orFailure(string(raw), err)
			}
		}
		return contentDigest(s.read(q.name))
	}
}

// contentDigest is git's own name for the content, so that a revision need not be
// read to be compared.
func contentDigest(data []byte, err error) string {
	blob := sha1.New()
	fmt.Fprintf(blob, "blob %d\x00", len(data))
	blob.Write(data)
	return orFailure(string(blob.Sum(nil)), err)
}

func typeDigest(info fs.FileInfo, err error) string {
	if err != nil {
		return orFailure("", err)
	}
	return info.Mode().Type().String()
}

func orFailure(digest string, err error) string {
	if err != nil {
		return "!" + err.Error()
	}
	return "=" + digest
}

// listedInfo asks the disk only for what a listing does not say. Its mode has
// no permission bits.
type listedInfo struct{ fs.DirEntry }

func (i listedInfo) Mode() fs.FileMode  { return i.Type() }
func (i listedInfo) ModTime() time.Time { return time.Time{} }
func (i listedInfo) Sys() any           { return nil }

func (i listedInfo) Size() int64 {
	info, err := i.Info()
	if err != nil {
		return 0 // reading the file fails too, and says why
	}
	return info.Size()
}
