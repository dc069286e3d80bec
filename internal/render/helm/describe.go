package helm

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/upstream"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

const (
	chartFile        = "Chart.yaml"
	requirementsFile = "requirements.yaml" // holds the dependencies of an apiVersion v1 chart
	valuesFile       = "values.yaml"
)

// Info is what a chart's Chart.yaml says of it.
type Info struct {
	Name, Version string
	Library       bool
	// Dependencies are those of a chart folder, and LocalDependencies the folders that they name by file://.
	Dependencies      []Dependency
	LocalDependencies []string
}

// Describe reads the Chart.yaml of a chart folder or archive.
func Describe(fsys fs.FS, chart string) (Info, error) {
	stat, err := fs.Stat(fsys, chart)
	if err != nil {
		return Info{}, fmt.Errorf("read the chart: %w", err)
	}
	var data []byte
	if stat.IsDir() {
		data, err = fs.ReadFile(fsys, path.Join(chart, chartFile))
	} else {
		data, err = ReadArchived(fsys, chart, chartFile)
	}
	var meta object.Value
	if err == nil {
		meta, err = firstDocument(data)
	}
	if err != nil {
		return Info{}, fmt.Errorf("read the %s of %s: %w", chartFile, chart, err)
	}
	info := Info{Name: meta.Get("name").Text(), Version: meta.Get("version").Text(), Library: meta.Get("type").Str() == "library"}
	if stat.IsDir() {
		info.Dependencies = declaredDependencies(fsys, chart)
		for _, d := range info.Dependencies {
			if dir, ok := localFolder(chart, d.Repository); ok {
				info.LocalDependencies = append(info.LocalDependencies, dir)
			}
		}
	}
	return info, nil
}

// FindArchive returns the archive, directly in one of the folders, with the
// chart's highest version in the range. An empty range takes any version. An
// archive's file name starts with the chart's name, as `helm pull` writes it.
func FindArchive(fsys fs.FS, folders []string, name, versionRange string) (file string, ok bool) {
	wanted, err := semver.NewConstraint(versionRange)
	if versionRange == "" {
		wanted = nil // which holds pre-releases too
	} else if err != nil {
		return "", false
	}
	var archives []string
	for _, folder := range folders {
		entries, _ := fs.ReadDir(fsys, path.Clean(folder)) // a missing folder holds no archive
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), name) && IsArchive(entry.Name()) {
				archives = append(archives, path.Join(folder, entry.Name()))
			}
		}
	}
	file, best := upstream.Highest(archives, wanted, func(archive string) (*semver.Version, error) {
		info, err := Describe(fsys, archive)
		if err != nil || info.Name != name {
			return nil, fs.ErrNotExist
		}
		return semver.NewVersion(info.Version)
	})
	return file, best != nil
}

// IsArchive goes by the name.
func IsArchive(file string) bool {
	return strings.HasSuffix(file, ".tgz") || strings.HasSuffix(file, ".tar.gz")
}

// ReadArchived streams a chart's archive up to one of its small files.
func ReadArchived(fsys fs.FS, file, wanted string) ([]byte, error) {
	packed, err := fsys.Open(file)
	if err != nil {
		return nil, err
	}
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		return nil, err
	}
	entries := tar.NewReader(io.LimitReader(unpacked, int64(defaultLimits.Chart)))
	for {
		header, err := entries.Next()
		if err != nil {
			return nil, fmt.Errorf("the archive has none within the limit of %s: %w", defaultLimits.Chart, err)
		}
		if _, name, _ := strings.Cut(header.Name, "/"); name == wanted {
			return io.ReadAll(io.LimitReader(entries, int64(maxChartFile)+1))
		}
	}
}

// firstDocument reads a Chart.yaml or a requirements.yaml.
func firstDocument(data []byte) (object.Value, error) {
	if size(len(data)) > maxChartFile {
		return object.Value{}, fmt.Errorf("it is over the limit of %s", maxChartFile)
	}
	doc, err := yamlfile.FirstValue(data)
	if err == nil && !doc.Exists() {
		err = errors.New("it is empty")
	}
	return doc, err
}
