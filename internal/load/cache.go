package load

import (
	"bytes"
	"io/fs"
	"path"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prunelint/prunelint/internal/memo"
)

// The cache holds files of up to maxCachedFile bytes, and maxCached in all.
const maxCachedFile, maxCached = 256 << 10, 32 << 20

// cachedFS spares system calls during one load. A confined file system opens
// each folder on the way to a file, which otherwise costs more than parsing it.
type cachedFS struct {
	fs.FS
	listings memo.Map[string, map[string]fs.DirEntry]
	files    sync.Map
	size     atomic.Int64
}

// ReadFile implements fs.ReadFileFS.
func (c *cachedFS) ReadFile(name string) ([]byte, error) {
	if data, ok := c.files.Load(name); ok {
		return bytes.Clone(data.([]byte)), nil
	}
	data, err := fs.ReadFile(c.FS, name)
	if err == nil && len(data) <= maxCachedFile && c.size.Add(int64(len(data))) <= maxCached {
		c.files.Store(name, bytes.Clone(data))
	}
	return data, err
}

// Stat implements fs.StatFS.
func (c *cachedFS) Stat(name string) (fs.FileInfo, error) { return c.stat(name, fs.Stat) }

// Lstat implements fs.ReadLinkFS.
func (c *cachedFS) Lstat(name string) (fs.FileInfo, error) { return c.stat(name, fs.Lstat) }

// ReadLink implements fs.ReadLinkFS.
func (c *cachedFS) ReadLink(name string) (string, error) { return fs.ReadLink(c.FS, name) }

// ReadDir implements fs.ReadDirFS.
func (c *cachedFS) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(c.FS, name) }

// stat answers from the folder's listing, and leaves links and errors to direct.
func (c *cachedFS) stat(name string, direct func(fs.FS, string) (fs.FileInfo, error)) (fs.FileInfo, error) {
	if name == "." || !fs.ValidPath(name) {
		return direct(c.FS, name)
	}
	listing := c.listings.Get(path.Dir(name), func() map[string]fs.DirEntry {
		entries, err := fs.ReadDir(c.FS, path.Dir(name))
		if err != nil {
			return nil
		}
		listing := make(map[string]fs.DirEntry, len(entries))
		for _, entry := range entries {
			listing[entry.Name()] = entry
		}
		return listing
	})
	switch entry := listing[path.Base(name)]; {
	case listing != nil && entry == nil:
		return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
	case listing != nil && entry.Type()&fs.ModeSymlink == 0:
		return listedInfo{entry}, nil
	}
	return direct(c.FS, name)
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
