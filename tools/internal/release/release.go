// Package release builds the files that an archive and the image share. The
// same source and Go version give the same bytes.
package release

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"
	"time"
)

const mainPackage = "./cmd/prunelint"

// Time is the date of every file. A zip archive can hold none that is earlier.
var Time = time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)

// Platform is a GOOS and a GOARCH.
type Platform struct {
	OS, Arch string
}

// File returns an entry of an archive.
func File(mode fs.FileMode, data []byte) *fstest.MapFile {
	return &fstest.MapFile{Mode: mode, Data: data, ModTime: Time}
}

// Files returns what every release holds: the program, and the licences of what it is built from.
func Files(root string, p Platform) (fstest.MapFS, error) {
	binary, err := program(root, p)
	if err != nil {
		return nil, err
	}
	name := "prunelint"
	if p.OS == "windows" {
		name += ".exe"
	}
	notices, err := licenses(root, p)
	return fstest.MapFS{name: File(0o755, binary), "LICENSES.txt": File(0o644, notices)}, err
}

// program compiles a static prunelint from the checkout at root.
func program(root string, p Platform) ([]byte, error) {
	dir, err := os.MkdirTemp("", "prunelint-release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	built := filepath.Join(dir, "prunelint")
	if _, err := goCommand(root, p, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", built, mainPackage); err != nil {
		return nil, err
	}
	return os.ReadFile(built)
}

var licenseFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)(\.(md|txt))?$`)

// licenses gathers the licences and notices of prunelint and of every module
// that is linked into it, which their terms ask to be passed on.
func licenses(root string, p Platform) ([]byte, error) {
	listed, err := goCommand(root, p, "list", "-deps", "-f", "{{with .Module}}{{.Path}} {{.Dir}}\n{{end}}", mainPackage)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(listed))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, fmt.Errorf("licence of %s: %w", module, err)
		}
		for _, entry := range entries {
			if entry.IsDir() || !licenseFile.MatchString(entry.Name()) {
				continue
			}
			data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, fmt.Errorf("licence of %s: %w", module, err)
			}
			fmt.Fprintf(&text, "==== %s: %s\n\n%s\n", module, entry.Name(), data)
		}
	}
	return text.Bytes(), nil
}

func goCommand(root string, p Platform, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = root, os.Stderr
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+p.OS, "GOARCH="+p.Arch)
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s for %s/%s: %w", args[0], p.OS, p.Arch, err)
	}
	return string(out), nil
}

// Tar writes files, which root owns, as a tar archive.
func Tar(w io.Writer, files fs.FS) error {
	archive := tar.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}

// TarGzip is Tar, compressed.
func TarGzip(w io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(w)
	return errors.Join(Tar(compressed, files), compressed.Close())
}
