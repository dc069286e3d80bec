package reads

import (
	"io/fs"
	"slices"
	"sync"
	"testing/fstest"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/memo"
)

// Op is a kind of question.
type Op uint8

// The questions. A Snapshot answers those about files.
const (
	Content Op = iota
	List
	Stat
	Lstat
	Link
	// Small asks whether a file can be read, and has at most MaxSmall bytes.
	Small
	// Resolve asks what a reference to another source leads to.
	Resolve
	// Machine says that the machine had a part in the result, so it never holds again.
	Machine
)

// MaxSmall bounds a small file.
const MaxSmall = 64 << 10

// Read is a question with the digest of its answer. A failure is an answer too.
type Read struct {
	Op           Op
	Name, Digest string
}

// Log is a file system that records what is asked of a snapshot. It is safe for
// concurrent use.
type Log struct {
	snapshot *Snapshot
	mu       sync.Mutex
	reads    []Read
	// shared are the logs of the results that were taken from a Memo.
	shared []*Log
}

// Log starts an empty log.
func (s *Snapshot) Log() *Log { return &Log{snapshot: s} }

// Add records reads that were made elsewhere.
func (l *Log) Add(reads ...Read) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reads = append(l.reads, reads...)
}

// Disregard says that the content of some files, which are sorted, has made no difference.
// It is enough that they stay small.
func (l *Log) Disregard(files []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, r := range l.reads {
		if _, listed := slices.BinarySearch(files, r.Name); listed && r.Op == Content && l.snapshot.Unchanged(Read{Small, r.Name, "true"}) {
			l.reads[i] = Read{Small, r.Name, "true"}
		}
	}
}

// Reads returns all that was recorded, each once. Call it when the work is done.
func (l *Log) Reads() (all []Read) {
	seen := map[Read]bool{}
	collect.Walk([]*Log{l}, func(l *Log) []*Log {
		for _, r := range l.reads {
			if !seen[r] {
				seen[r], all = true, append(all, r)
			}
		}
		return l.shared
	})
	// That a file has been read implies that it is one.
	isRead := collect.Set(all, func(r Read) string {
		if r.Op == Small || r.Op == Content && r.Digest[0] == '=' {
			return r.Name
		}
		return ""
	})
	return slices.DeleteFunc(all, func(r Read) bool { return r.Op == Stat && r.Name != "" && isRead[r.Name] })
}

// ask records a question, and returns who answers it and under which name.
func (l *Log) ask(op Op, name string) (fs.FS, string) {
	if fsys, rest, ok := l.mounted(name); ok {
		return fsys, rest
	}
	l.Add(Read{op, name, l.snapshot.digest(question{op, name})})
	return l.snapshot, name
}

// ReadFile implements fs.ReadFileFS. It records the very bytes that it returns,
// so a file that is edited during a run spoils no result.
func (l *Log) ReadFile(name string) ([]byte, error) {
	if fsys, rest, ok := l.mounted(name); ok {
		return fs.ReadFile(fsys, rest)
	}
	data, err := l.snapshot.ReadFile(name)
	l.Add(Read{Content, name, contentDigest(data, err)})
	return data, err
}

// Open implements fs.FS, for files alone.
func (l *Log) Open(name string) (fs.File, error) {
	data, err := l.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return fstest.MapFS{name: {Data: data}}.Open(name)
}

// ReadDir implements fs.ReadDirFS.
func (l *Log) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(l.ask(List, name)) }

// ReadLink implements fs.ReadLinkFS.
func (l *Log) ReadLink(name string) (string, error) { return fs.ReadLink(l.ask(Link, name)) }

// Stat implements fs.StatFS.
func (l *Log) Stat(name string) (fs.FileInfo, error) { return l.stat(Stat, name, fs.Stat) }

// Lstat implements fs.ReadLinkFS.
func (l *Log) Lstat(name string) (fs.FileInfo, error) { return l.stat(Lstat, name, fs.Lstat) }

func (l *Log) stat(op Op, name string, ask func(fs.FS, string) (fs.FileInfo, error)) (fs.FileInfo, error) {
	if fsys, rest, ok := l.mounted(name); ok {
		return ask(fsys, rest)
	}
	info, err := ask(l.snapshot, name)
	l.Add(Read{op, name, typeDigest(info, err)})
	if err == nil && info.Mode().IsRegular() {
		info = loggedInfo{info, l, name}
	}
	return info, err
}

// loggedInfo makes whoever asks for a file's size depend on its content.
type loggedInfo struct {
	fs.FileInfo
	log  *Log
	name string
}

func (i loggedInfo) Size() int64 {
	i.log.Add(Read{Content, i.name, i.log.snapshot.Digest(i.name)})
	return i.FileInfo.Size()
}

// Memo computes each key's value once, and gives everyone who asks for it the
// reads that it took. The zero value is ready for concurrent use.
type Memo[K comparable, V any] struct{ values memo.Map[K, logged[V]] }

type logged[V any] struct {
	value V
	log   *Log
}

// Get returns the key's value. compute reads through the log that it is given.
func (m *Memo[K, V]) Get(asker *Log, key K, compute func(*Log) V) V {
	result := m.values.Get(key, func() logged[V] {
		log := asker.snapshot.Log()
		return logged[V]{compute(log), log}
	})
	asker.mu.Lock()
	defer asker.mu.Unlock()
	asker.shared = append(asker.shared, result.log)
	return result.value
}

// Forget drops the key's value. It may be called from compute.
func (m *Memo[K, V]) Forget(key K) { m.values.Forget(key) }
