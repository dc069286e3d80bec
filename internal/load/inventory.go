package load

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/config"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/memo"
	"github.com/prunelint/prunelint/internal/object"
)

const chartFile = "Chart.yaml"

// inventory is what the repository's files say before anything is rendered.
type inventory struct {
	// manifests are the files that may hold manifests, excluded ones too.
	manifests []string
	marks     map[string]marks
	// given holds those that are manifests by their text alone.
	given map[string]bool
	// charts, kustomizations, bundles and packages map a folder to its
	// Chart.yaml, kustomization, fleet.yaml and Kptfile.
	charts, kustomizations, bundles, packages map[string]string
	// fileReaders caches the results of fileReader.
	fileReaders memo.Map[string, string]
	// named holds the files, kustomization folders and charts that some
	// kustomization names.
	named map[string]bool
	// written are the definitions and sources in the files, as they are written.
	written []*object.Object
	// sources indexes the Flux sources among them, and aliases gives the name of
	// each server that Argo CD has a cluster Secret for.
	sources map[reference][]*object.Object
	aliases clusterAliases
	// presumed holds the folders of the Applications that cannot be rendered.
	presumed map[string]presumedFolder
	// usesFlux is set when some file holds a Kustomization or HelmRelease, and
	// hasLocalDependencies when some chart names another by a file:// path.
	usesFlux, hasLocalDependencies bool
}

func (l *loader) takeInventory() {
	l.charts, l.kustomizations, l.bundles, l.packages = map[string]string{}, map[string]string{}, map[string]string{}, map[string]string{}
	l.given = map[string]bool{}
	asked := slices.Sorted(slices.Values(l.opts.Given))
	for _, file := range l.repo.Files {
		_, isAsked := slices.BinarySearch(asked, file)
		dir, name := path.Dir(file), path.Base(file)
		switch {
		case name == chartFile:
			l.charts[dir] = file
		case slices.Contains(kustomizationNames, name):
			l.kustomizations[dir] = file
		case name == "fleet.yaml" || name == "fleet.yml":
			l.bundles[dir] = file
			l.manifests = append(l.manifests, file)
		case name == "Kptfile":
			l.packages[dir] = file
			l.manifests = append(l.manifests, file)
		case mayBeManifest(file) && file != config.FileName:
			l.manifests = append(l.manifests, file)
		case isAsked && readsCleanly(l.repo.read(file, false)):
			l.manifests, l.given[file] = append(l.manifests, file), true
		}
	}
	maps.DeleteFunc(l.kustomizations, func(_, file string) bool { return l.isTemplate(file) })
	l.findNamed()
	l.scan()
}

// readsCleanly tells manifests from prose or a template that only quotes some.
func readsCleanly(b object.Batch) bool { return len(b.Objects) > 0 && len(b.Faults)+len(b.Gaps) == 0 }

func (l *loader) findNamed() {
	l.named = map[string]bool{}
	if l.opts.Snapshot {
		return
	}
	dirs := slices.DeleteFunc(slices.Collect(maps.Keys(l.kustomizations)), func(dir string) bool { return l.excluded(l.kustomizations[dir]) })
	for _, refs := range collect(l.pool, dirs, l.repo.builder.Inspect) {
		for _, name := range slices.Concat(refs.Files, refs.Dirs) {
			l.named[name] = true
		}
		for _, chart := range refs.Charts {
			l.named[path.Join(chart, chartFile)] = true
		}
	}
}

// scan reads every file once for its marks, and parses those that it must.
func (l *loader) scan() {
	type scanned struct {
		marks   marks
		written []object.Object
	}
	results := collect(l.pool, l.manifests, func(file string) (s scanned) {
		if l.ctx.Err() != nil {
			return s
		}
		from, loose := l.repo.FS, l.mayBeLoose(file)
		if loose {
			from = l.disk
		}
		data, err := fs.ReadFile(from, file)
		s.marks = marksOf(data)
		declares := s.marks&(definesApps|holdsSource) != 0 && !l.inChart(file) && !l.excluded(file)
		if declares || loose {
			batch := l.repo.reads.Get(readKey{file: file}, func() object.Batch { return parse(file, data, err, false) })
			if declares && !isExport(batch.Objects) {
				s.written = batch.Objects
			}
		}
		return s
	})
	l.marks, l.sources, l.aliases = map[string]marks{}, map[reference][]*object.Object{}, clusterAliases{}
	for i, s := range results {
		l.usesFlux = l.usesFlux || s.marks&definesReleases != 0
		if s.marks != 0 {
			l.marks[l.manifests[i]] = s.marks
		}
		for j := range s.written {
			o := &s.written[j]
			l.written = append(l.written, o)
			l.aliases.learn(o)
			l.usesFlux = l.usesFlux || o.GroupKind == kinds.Kustomization
			if o.Group == fluxSourceGroup {
				key := reference{kind: o.Kind, name: o.Name}
				l.sources[key] = append(l.sources[key], o)
			}
		}
	}
}

func (l *loader) excluded(file string) bool { return l.opts.Config.Excludes(file) }

// mayBeLoose reports whether nothing that is known without rendering holds the file.
func (l *loader) mayBeLoose(file string) bool {
	if !mayBeManifest(file) && !l.given[file] || l.named[file] || l.excluded(file) || l.inChart(file) {
		return false
	}
	dir, ok := nearest(l.kustomizations, file)
	return !ok || !l.repo.builder.Inspect(dir).Component
}

func (l *loader) inChart(file string) bool {
	for dir := range above(file) {
		if l.charts[dir] != "" && l.isPartOf(dir, file) {
			return true
		}
	}
	return false
}

// isPartOf reports whether a file in a chart's folder belongs to the chart.
// Manifests often lie beside Chart.yaml, and a chart at the root has the whole
// repository below it.
func (l *loader) isPartOf(chart, file string) bool {
	first, _, nested := strings.Cut(relative(file, chart), "/")
	switch {
	case !nested:
		return strings.Contains(first, "values") || l.fileReader(chart) != ""
	case chart != ".", first == "templates", first == "crds", first == "charts":
		return true
	default:
		return strings.Contains(l.fileReader(chart), first+"/")
	}
}

// fileReader returns the text in which a chart may name files of its own: the
// templates that use .Files and, if there are any, its values.
func (l *loader) fileReader(chart string) string {
	return l.fileReaders.Get(chart, func() string {
		var text []byte
		for _, file := range l.repo.Under(path.Join(chart, "templates")) {
			if data, _ := fs.ReadFile(l.repo.FS, file); bytes.Contains(data, []byte(".Files")) { // the render reports the error
				text = append(text, data...)
			}
		}
		if text == nil {
			return ""
		}
		values, _ := fs.ReadFile(l.repo.FS, path.Join(chart, "values.yaml")) // it is optional
		return string(append(text, values...))
	})
}

// isTemplate reports whether a file lies in a chart's templates folder.
func (l *loader) isTemplate(file string) bool {
	chart, ok := nearest(l.charts, file)
	return ok && strings.HasPrefix(relative(file, chart), "templates/")
}
