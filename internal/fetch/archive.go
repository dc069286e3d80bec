package fetch

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"go.yaml.in/yaml/v2" // which, like Helm, lets a key repeat

	"github.com/prunelint/prunelint/internal/store"
	"github.com/prunelint/prunelint/internal/upstream"
)

// walk visits the entries of a tar file that unpacks to at most limit bytes.
func walk(archive []byte, gzipped bool, limit int64, visit func(*tar.Header, io.Reader) error) error {
	const what = "the unpacked archive"
	var stream io.Reader = bytes.NewReader(archive)
	var err error
	if gzipped {
		stream, err = gzip.NewReader(stream)
	}
	entries := tar.NewReader(http.MaxBytesReader(nil, io.NopCloser(stream), limit))
	for left := limit; err == nil; {
		var header *tar.Header
		switch header, err = entries.Next(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case header.Size > left: // a sparse file is larger than its part of the stream
			return tooLarge(what, limit)
		default:
			left -= max(header.Size, 0)
			err = visit(header, entries)
		}
	}
	switch {
	case errors.As(err, new(fault)):
		return err
	case errors.As(err, new(*http.MaxBytesError)):
		return tooLarge(what, limit)
	}
	return fault{fmt.Sprintf("the archive cannot be unpacked: %v", err), "check the URL, or tell its publisher"}
}

// chartFile checks that an archive is a chart, and returns the name that Helm gives it.
func (f *Fetcher) chartFile(archive []byte) (string, error) {
	var chart struct{ Name, Version string }
	err := walk(archive, true, f.limits.chart, func(header *tar.Header, file io.Reader) error {
		if _, name, _ := strings.Cut(strings.ReplaceAll(header.Name, `\`, "/"), "/"); path.Clean(name) == "Chart.yaml" {
			if err := yaml.NewDecoder(io.LimitReader(file, 5<<20)).Decode(&chart); err != nil {
				return fmt.Errorf("its Chart.yaml: %w", err)
			}
		}
		return nil
	})
	name := chart.Name + "-" + chart.Version + ".tgz"
	if err == nil && (chart.Name == "" || chart.Version == "" || strings.ContainsAny(name, `/\`) || scrub(name) != name) {
		err = fault{"the archive has no Chart.yaml with a valid name and version", "check that the reference is to a chart"}
	}
	return name, err
}

// tree collects one source's files, within the limits and by its deployer's rules.
type tree struct {
	store.Tree
	limits                  limits
	rules                   upstream.Rules
	size, files, submodules int64
}

func (t *tree) add(name string, kind fs.FileMode, size int64, file io.Reader) error {
	t.size += size
	switch t.files++; {
	case t.size > t.limits.tree:
		return tooLarge("the unpacked source", t.limits.tree)
	case t.files > t.limits.files:
		return fault{fmt.Sprintf("it has more than the limit of %d files", t.limits.files), vendorIt}
	case kind == fs.ModeSymlink && t.rules == upstream.Flux: // Flux's artifacts have no links
		_, err := io.Copy(io.Discard, file)
		return err
	}
	return t.Add(name, kind, file)
}

// unpack adds an archive's files. inFolder drops the one folder that a chart is packed in.
func (t *tree) unpack(archive []byte, gzipped, inFolder bool) error {
	return walk(archive, gzipped, t.limits.tree, func(header *tar.Header, file io.Reader) error {
		name := header.Name
		if inFolder {
			_, name, _ = strings.Cut(name, "/")
		}
		switch header.Typeflag {
		case tar.TypeReg:
			return t.add(path.Clean(name), 0, header.Size, file)
		case tar.TypeSymlink:
			return t.add(path.Clean(name), fs.ModeSymlink, 0, strings.NewReader(header.Linkname))
		}
		return nil
	})
}
