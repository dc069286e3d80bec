// Package cache keeps the results of rendering on disk, between runs.
//
// An entry is found by the key of its recipe, and whoever asks decides whether it
// still holds. Nothing here can fail: an entry that is missing, damaged or could
// not be written is a miss. A run adds one file, by a rename, and never changes
// another, so concurrent runs and a kill need no lock.
package cache

import (
	"bufio"
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

const (
	// maxPacks is how many packs a repository may have before some are merged.
	maxPacks = 16
	// maxPackSize bounds what one run adds.
	maxPackSize = maxSize / 2

	packSuffix, tempSuffix = ".pack", ".tmp"
)

// Cache holds the entries of one repository. A nil Cache holds none. It is safe
// for concurrent use.
type Cache struct {
	// Retain keeps what is found in memory, for a run that loads the repository more than once.
	Retain bool

	dir, prefix string
	packs       []*pack

	mu      sync.Mutex
	records map[Key][]*record
	writer  *packWriter
	// create is tried once, so that a read-only folder costs nothing.
	create sync.Once
}

// Open returns the cache for the repository at root, as this build of the program
// sees it. Entries hold the data of Secrets, so it is nil if the folder lies in the
// repository, or cannot be had for the user alone.
func Open(root string) *Cache {
	dir, err := Dir()
	if relative, _ := filepath.Rel(root, dir); err != nil || filepath.IsLocal(relative) {
		return nil
	}
	dir = filepath.Join(dir, rendersFolder)
	prefix, err := packPrefix(root)
	if err != nil || os.MkdirAll(dir, 0o700) != nil || os.Chmod(dir, 0o700) != nil {
		return nil
	}
	c := &Cache{dir: dir, prefix: prefix, records: map[Key][]*record{}}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) || !strings.HasSuffix(entry.Name(), packSuffix) {
			continue
		}
		file, err := os.Open(filepath.Join(dir, entry.Name()))
		if err != nil {
			continue
		}
		p := &pack{file: file}
		c.packs = append(c.packs, p)
		records := p.readRecords()
		for i := range records {
			c.records[records[i].key] = append(c.records[records[i].key], &records[i])
		}
	}
	return c
}

// Find returns an entry of the key that still holds. T must be the type that Put was given.
func Find[T any](c *Cache, key Key, holds func(T) bool) (found T, ok bool) {
	if c == nil {
		return found, false
	}
	c.mu.Lock()
	records := c.records[key]
	if c.writer != nil && len(records) > 0 && records[len(records)-1].pack == &c.writer.pack {
		_ = c.writer.out.Flush() // what is not written fails its checksum
	}
	c.mu.Unlock()
	for _, r := range slices.Backward(records) {
		if entry, intact := entryOf[T](r, c.Retain); intact && holds(entry) {
			if !r.used.Swap(true) {
				r.pack.usedBytes.Add(int64(r.size))
			}
			return entry, true
		}
	}
	return found, false
}

func entryOf[T any](r *record, retain bool) (entry T, intact bool) {
	if retained, ok := r.retained.Load().(T); ok {
		return retained, true
	}
	data, intact := r.read()
	if intact {
		d := decoder{unsafe.String(unsafe.SliceData(data), len(data))} // nothing else holds data
		if d.decode(reflect.ValueOf(&entry).Elem()); retain {
			r.retained.Store(entry)
		}
	}
	return entry, intact
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Put adds an entry to those of the key. It must be plain data.
func Put[T any](c *Cache, key Key, entry T) {
	if c == nil {
		return
	}
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = encode((*buffer)[:0], reflect.ValueOf(&entry).Elem())
	c.put(key, *buffer)
}

func (c *Cache) put(key Key, data []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.create.Do(func() {
		if file, err := os.CreateTemp(c.dir, c.prefix+"*"+tempSuffix); err == nil {
			c.writer = &packWriter{pack: pack{file: file}, out: bufio.NewWriterSize(file, 256<<10)}
		}
	})
	if c.writer != nil && c.writer.size+len(data) <= maxPackSize {
		c.records[key] = append(c.records[key], c.writer.add(key, data))
	}
}

// Close publishes what was put, and keeps the folder within its limits.
func (c *Cache) Close() {
	if c == nil {
		return
	}
	merged := c.merge()
	for _, p := range c.packs {
		p.file.Close()
		if p.usedBytes.Load() > 0 {
			touch(p.file.Name())
		}
	}
	if c.writer == nil {
		return
	}
	temp := c.writer.file.Name()
	if cmp.Or(c.writer.finish(), c.writer.file.Close()) != nil || os.Rename(temp, strings.TrimSuffix(temp, tempSuffix)+packSuffix) != nil {
		os.Remove(temp)
	}
	for _, p := range merged {
		os.Remove(p.file.Name())
	}
	trim(c.dir, maxSize)
}

// merge copies what this run used of the least useful packs into its own, and
// returns those packs.
func (c *Cache) merge() []*pack {
	if c.writer == nil || len(c.packs) < maxPacks {
		return nil
	}
	slices.SortFunc(c.packs, func(a, b *pack) int { return cmp.Compare(b.usedBytes.Load(), a.usedBytes.Load()) })
	merged := c.packs[maxPacks/4:]
	for key, records := range c.records {
		for _, r := range records {
			if !r.used.Load() || !slices.Contains(merged, r.pack) {
				continue
			}
			if data, intact := r.read(); intact {
				c.put(key, data)
			}
		}
	}
	return merged
}
