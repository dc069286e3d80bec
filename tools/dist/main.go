// Dist writes an archive of prunelint for each platform, and their checksums.
//
//	dist -root CHECKOUT -out FOLDER OS/ARCH...
package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/prunelint/prunelint/tools/internal/release"
)

func main() {
	root := flag.String("root", ".", "the checkout")
	out := flag.String("out", "dist", "the folder to write to")
	flag.Parse()
	if err := run(*root, *out, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(root, out string, platforms []string) error {
	if len(platforms) == 0 {
		return errors.New("name at least one platform, such as linux/amd64")
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var checksums bytes.Buffer
	for _, platform := range platforms {
		goos, goarch, ok := strings.Cut(platform, "/")
		if !ok {
			return fmt.Errorf("%q is no platform: write OS/ARCH, as in linux/amd64", platform)
		}
		name, data, err := archive(root, release.Platform{OS: goos, Arch: goarch})
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(out, name), data, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(io.MultiWriter(&checksums, os.Stdout), "%x  %s\n", sha256.Sum256(data), name)
	}
	return os.WriteFile(filepath.Join(out, "checksums.txt"), checksums.Bytes(), 0o644)
}

func archive(root string, p release.Platform) (name string, data []byte, err error) {
	files, err := release.Files(root, p)
	if err != nil {
		return "", nil, err
	}
	extension, pack := "tar.gz", release.TarGzip
	if p.OS == "windows" {
		extension, pack = "zip", writeZip
	}
	var packed bytes.Buffer
	err = pack(&packed, files)
	return fmt.Sprintf("prunelint_%s_%s.%s", p.OS, p.Arch, extension), packed.Bytes(), err
}

func writeZip(w io.Writer, files fs.FS) error {
	zipped := zip.NewWriter(w)
	return errors.Join(zipped.AddFS(files), zipped.Close())
}
