package load

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/prunelint/prunelint/internal/load/wildcard"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/repo"
)

const gitRepository = "GitRepository"

// artifactRoot is the folder of an artifact's volume. No repository has such a
// name, so a path in a result shows which of the two it belongs to.
const artifactRoot = "<artifact>"

// fluxSource is what a sourceRef leads to.
type fluxSource struct {
	gitSource
	// ignore is the source's spec.ignore.
	ignore string
	// artifact is set for one that is made of the repository's files.
	artifact *volume
	// absent is a phrase that says why nothing can be read from it, and label
	// names it.
	absent, label string
}

func (d *definition) fluxSource(ref object.Value, namespace string) fluxSource {
	kind, name := ref.Get("kind").Str(), ref.Get("name").Str()
	namespace = cmp.Or(ref.Get("namespace").Str(), namespace)
	missed := d.missed
	o := d.findSource(kind, namespace, name)
	switch {
	case o == nil && kind == gitRepository:
		// The bootstrap's source is often kept out of Git: nothing waits for it.
		d.missed = missed || name != fluxNamespace
		return fluxSource{}
	case o == nil:
		label := kind + " " + name
		return fluxSource{label: label, absent: "the " + label + ", which the repository does not define; lint its content where that is kept"}
	case o.GroupKind == generatorKind:
		return d.artifact(o, name)
	}
	return d.describeSource(o)
}

func (d *definition) describeSource(o *object.Object) fluxSource {
	spec := o.Get("spec")
	ref := spec.Get("ref")
	s := fluxSource{ignore: spec.Get("ignore").Str()}
	s.url = spec.Get("url").Str()
	for _, key := range []string{"commit", "name", "semver", "tag", "branch"} {
		s.revision = cmp.Or(s.revision, ref.Get(key).Text())
	}
	if o.Kind != gitRepository {
		s.label = cmp.Or(displayURL(s.url), o.Kind+" "+o.Name)
		s.absent = fmt.Sprintf("the %s %s, which is not in Git; lint its content where that is kept", o.Kind, cmp.Or(displayURL(s.url), o.Name))
	}
	return s
}

// locateIn is locate for a path in a Flux source. It sets the plan's volume.
func (d *definition) locateIn(p *plan, s fluxSource, name string, place object.Place) (dir string, ok bool) {
	switch dir = fromRoot(name); {
	case s.artifact != nil:
		p.volume = s.artifact
		p.addSource(path.Join(s.label, dir))
		dir = path.Join(artifactRoot, dir)
		return dir, p.checkPath(dir, place)
	case s.absent == "":
		return d.locate(p, s.gitSource, name, place)
	case s.url != "" && dir != "." && !d.origins.certain && d.repo.exists(dir):
		// An image that CI makes of this repository.
		p.addSource(dir)
		return dir, true
	}
	p.addSource(s.label)
	p.gap(place, "App %s comes from %s.", p.app.Name, s.absent)
	return "", false
}

// artifact runs the copies that make one artifact of an ArtifactGenerator.
func (d *definition) artifact(generator *object.Object, name string) fluxSource {
	result := fluxSource{label: "@" + name}
	refs := map[string]object.Value{}
	for _, ref := range generator.Get("spec", "sources").Items() {
		refs["@"+ref.Get("alias").Str()] = ref
	}
	var operations object.Value
	for _, artifact := range generator.Get("spec", "artifacts").Items() {
		if artifact.Get("name").Str() == name {
			operations = artifact.Get("copy")
		}
	}
	for _, operation := range operations.Items() {
		alias, pattern, _ := strings.Cut(operation.Get("from").Str(), "/")
		why := "a source that is not this repository; lint its content where that is kept"
		if refs[alias].Get("kind").Str() == gitRepository {
			s := d.fluxSource(refs[alias], generator.Namespace)
			why = d.origins.remote(s.gitSource, len(wildcard.Candidates(d.repo.Files, fromRoot(pattern))) > 0)
		}
		if strategy := operation.Get("strategy").Str(); why == "" && strategy != "" && strategy != "Overwrite" {
			why = "this repository by the strategy " + strategy + ", which is not supported"
		}
		if why != "" {
			result.absent = "the artifact " + name + ", which copies from " + why
			return result
		}
	}
	result.artifact = d.volumes.Get(operations.String(), func() *volume { return d.copyVolume(operations) })
	return result
}

func (l *loader) copyVolume(operations object.Value) *volume {
	copies := map[string]string{}
	for _, operation := range operations.Items() {
		_, from, _ := strings.Cut(operation.Get("from").Str(), "/")
		_, to, _ := strings.Cut(operation.Get("to").Str(), "/")
		for _, file := range wildcard.Candidates(l.repo.Files, strings.TrimSuffix(strings.TrimPrefix(from, "./"), "/")) {
			target, ok := copyTarget(file, from, to)
			excluded := slices.ContainsFunc(operation.Get("exclude").Strings(), func(pattern string) bool {
				return doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern, path.Base(file))
			})
			if target = path.Join(artifactRoot, target); ok && !excluded && repo.Within(target, artifactRoot) && !l.repo.ignoreList("").Match(file) {
				copies[target] = file
			}
		}
	}
	files := fstest.MapFS{}
	for target, file := range copies {
		// A file that cannot be read is missed by whatever names it.
		if data, err := fs.ReadFile(l.repo.FS, file); err == nil {
			files[target] = &fstest.MapFile{Data: data}
		}
	}
	v := l.newVolume(repo.Tree{FS: files, Files: slices.Sorted(maps.Keys(files))}, copies)
	v.root = artifactRoot
	return v
}

// copyTarget returns where a copy puts a file, if it takes the file at all. It
// follows cp: a folder is copied into the target, and a pattern's matches keep
// their path below the part of it that is literal.
func copyTarget(file, from, to string) (string, bool) {
	from = fromRoot(from)
	switch {
	case strings.ContainsAny(from, "*?[{"):
		base, _ := doublestar.SplitPattern(from)
		if !strings.HasSuffix(from, "/**") {
			base = "."
		}
		return path.Join(to, relative(file, base)), doublestar.MatchUnvalidated(from, file)
	case file != from:
		return path.Join(to, relative(file, path.Dir(from))), repo.Within(file, from)
	case to == "" || strings.HasSuffix(to, "/"):
		return path.Join(to, path.Base(file)), true
	}
	return to, true
}

// original returns the repository's name for one of the volume's files.
func (v *volume) original(file string) string { return cmp.Or(v.copies[file], file) }

// display returns a path of the volume as a definition would write it.
func (v *volume) display(name string) string { return relative(name, v.root) }

// restore makes what was rendered from an artifact point at the repository.
func (v *volume) restore(batch object.Batch) object.Batch {
	if v.copies == nil {
		return batch
	}
	return relocate(batch, func(p object.Place) object.Place {
		if below := v.Under(p.File); repo.Within(p.File, artifactRoot) && len(below) > 0 {
			p.File = v.original(below[0])
		}
		return p
	})
}
