// Package store keeps downloaded sources by their content, and what each
// reference last resolved to. It makes no connection.
//
// Every file appears by a rename, and content before the entry that names it,
// so runs need no lock and a killed one leaves nothing half written.
package store

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/prunelint/prunelint/internal/cache"
	"github.com/prunelint/prunelint/internal/upstream"
)

const (
	folder, formatFile, refsFolder, contentFolder, tempFolder = "sources", "format", "refs", "content", "tmp"

	format = "1"
	// abandoned is the age at which a temporary file is taken to be a killed run's.
	abandoned = 24 * time.Hour
)

// ErrNotStored is Lookup's answer for a Ref that has not been fetched.
var ErrNotStored = errors.New("not stored")

// Store is a folder of sources. It is safe for concurrent use, and only Prepare and Put write.
type Store struct {
	dir               string
	checked, prepared func() error
}

// New returns the store below cacheDir, which is what cache.Dir gives. It reads nothing yet.
func New(cacheDir string) *Store {
	s := &Store{dir: filepath.Join(cacheDir, folder)}
	s.checked, s.prepared = sync.OnceValue(s.check), sync.OnceValue(s.prepare)
	return s
}

// Clean removes the store below cacheDir, whatever its format.
func Clean(cacheDir string) error { return os.RemoveAll(filepath.Join(cacheDir, folder)) }

func (s *Store) check() error {
	text, err := os.ReadFile(filepath.Join(s.dir, formatFile))
	switch found := strings.TrimSpace(string(text)); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return fmt.Errorf("cannot read the stored sources: %w", err)
	case found != format:
		return fmt.Errorf("the sources in %s have format %.20q, and this prunelint reads format %s; use the version that stored them, or run `prunelint cache clean` and fetch again", s.dir, found, format)
	}
	return nil
}

// Lookup returns what a Ref last resolved to, or ErrNotStored. It reads one small
// file. Any other error is about the whole store.
func (s *Store) Lookup(ref upstream.Ref) (Entry, error) {
	if err := s.checked(); err != nil {
		return Entry{}, err
	}
	text, err := os.ReadFile(filepath.Join(s.dir, refsFolder, keyOf(ref)))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Entry{}, fmt.Errorf("cannot read the stored sources: %w", err)
	}
	// What a partial copy has damaged is simply fetched again.
	var e Entry
	if json.Unmarshal(text, &e) != nil || len(e.Content) != 2*sha256.Size || strings.Trim(e.Content, "0123456789abcdef") != "" {
		return Entry{}, ErrNotStored
	}
	if _, err := os.Stat(s.path(e)); err != nil {
		return Entry{}, ErrNotStored
	}
	return e, nil
}

func (s *Store) path(e Entry) string { return filepath.Join(s.dir, contentFolder, e.Content) }

// Intact reports whether an entry's content still has its hash. It reads all of it.
func (s *Store) Intact(e Entry) bool {
	file, err := os.Open(s.path(e))
	if err != nil {
		return false
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return err == nil && hex.EncodeToString(sum.Sum(nil)) == e.Content
}

// Prepare makes the store ready for writing, or says why it cannot be.
func (s *Store) Prepare() error { return s.prepared() }

func (s *Store) prepare() error {
	if err := s.checked(); err != nil {
		return err
	}
	temp := filepath.Join(s.dir, tempFolder)
	left, _ := os.ReadDir(temp)
	for _, file := range left {
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > abandoned {
			os.Remove(filepath.Join(temp, file.Name()))
		}
	}
	return s.write(filepath.Join(s.dir, formatFile), []byte(format+"\n"))
}

// Put stores content as the answer to ref, and returns e with its Content and Time.
// The content is the one file e.File or, if that is empty, the Zip of a Tree.
func (s *Store) Put(ref upstream.Ref, e Entry, content []byte) (Entry, error) {
	if err := s.Prepare(); err != nil {
		return Entry{}, err
	}
	e.Content, e.Time = Hash(content), time.Now().UTC().Truncate(time.Second)
	if !s.Intact(e) {
		if err := s.write(s.path(e), content); err != nil {
			return Entry{}, err
		}
	}
	text, _ := json.Marshal(e) // it holds nothing that can fail to encode
	return e, s.write(filepath.Join(s.dir, refsFolder, keyOf(ref)), text)
}

func (s *Store) write(name string, content []byte) error {
	temp := filepath.Join(s.dir, tempFolder, rand.Text())
	defer os.Remove(temp)
	err := errors.Join(os.MkdirAll(filepath.Dir(temp), 0o777), os.MkdirAll(filepath.Dir(name), 0o777))
	if err == nil {
		err = os.WriteFile(temp, content, 0o666)
	}
	if err == nil {
		err = os.Rename(temp, name)
	}
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return fmt.Errorf("cannot write to the stored sources: %s; name a folder that can be written in %s", cause, cache.DirVariable)
	}
	return nil
}
