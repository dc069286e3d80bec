package load

import (
	"iter"
	"path"
	"strings"
)

// relative returns the path of file from a folder above it.
func relative(file, dir string) string { return strings.TrimPrefix(file, dir+"/") }

// above yields the folders that hold file, from the nearest to the root.
func above(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := file; dir != "."; {
			if slash := strings.LastIndexByte(dir, '/'); slash > 0 {
				dir = dir[:slash]
			} else {
				dir = "."
			}
			if !yield(dir) {
				return
			}
		}
	}
}

// nearest returns the closest of dirs that holds file.
func nearest[V any](dirs map[string]V, file string) (string, bool) {
	if len(dirs) > 0 {
		for dir := range above(file) {
			if _, ok := dirs[dir]; ok {
				return dir, true
			}
		}
	}
	return "", false
}

// fromRoot cleans a path that a manifest gives from the repository's root.
func fromRoot(name string) string { return path.Clean(strings.TrimLeft(name, "/")) }

func isYAML(file string) bool { return hasExtension(file, ".yaml") || hasExtension(file, ".yml") }

func mayBeManifest(file string) bool { return isYAML(file) || hasExtension(file, ".json") }

func hasExtension(file, extension string) bool { return strings.EqualFold(path.Ext(file), extension) }

// clusterFolder returns the folder above file that by convention stands for one
// cluster, such as clusters/prod.
func clusterFolder(file string) (string, bool) {
	for dir := range above(file) {
		switch path.Base(path.Dir(dir)) {
		case "clusters", "envs", "environments":
			return dir, true
		}
	}
	return "", false
}
