package argocd

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/prunelint/prunelint/internal/discover/argocd/appset"
	"github.com/prunelint/prunelint/internal/discover/tool"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/resolve"
	"github.com/prunelint/prunelint/internal/upstream"
)

func (s *source) addChart(chart tool.Path) {
	app, options := s.app, s.value.Get("helm")
	release := helm.Release{
		Name: cmp.Or(options.Get("releaseName").Str(), s.Node.Name), Namespace: cmp.Or(options.Get("namespace").Str(), app.Namespace),
		SkipCRDs: options.Get("skipCrds").IsTrue(), Place: s.place(), Incomplete: s.guessed(),
		KubeVersion: options.Get("kubeVersion").Text(), APIVersions: options.Get("apiVersions").Strings(),
	}
	release.KnowsAPIs = len(release.APIVersions) > 0
	s.addValuesFiles(chart, &release)
	if values := options.Get("valuesObject"); values.Exists() {
		tool.AddValues(&release, values)
	} else {
		app.AddValuesText(&release, options.Get("values").Str(), s.place("helm", "values"))
	}
	for _, parameter := range options.Get("parameters").Items() {
		release.Set = append(release.Set, helm.Parameter{
			Name: parameter.Get("name").Str(), Value: s.expand(parameter.Get("value").Text()), ForceString: parameter.Get("forceString").IsTrue(),
		})
	}
	// Helm applies --set, then --set-string, then --set-file.
	slices.SortStableFunc(release.Set, func(a, b helm.Parameter) int {
		return strings.Compare(strconv.FormatBool(a.ForceString), strconv.FormatBool(b.ForceString))
	})
	for i, parameter := range options.Get("fileParameters").Items() {
		place := s.At(s.field.Key("helm", "fileParameters").Index(i))
		if file, ok := s.valuesPath(chart, &release, parameter.Get("path").Str(), place); ok {
			if data, err := fs.ReadFile(file.Tree.FS, file.Name); app.CheckPath(file, place) && err == nil {
				release.Set = append(release.Set, helm.Parameter{Name: parameter.Get("name").Str(), Value: string(data), ForceString: true})
				app.Reads(file)
			}
		}
	}
	app.AddRelease(chart, release).ValuesField = s.valuesField()
}

// valuesField returns the field in which a fix can give the source's chart a value, if any.
func (s *source) valuesField() object.Path {
	at := object.At("spec") + s.field.Key("helm")
	switch options := s.Node.Body.At(at); {
	case s.field.Within(object.At("sourceHydrator")):
		return ""
	case options.Get("values").Str() != "" && !options.Get("valuesObject").Exists():
		return at.Key("values") // valuesObject would replace them
	}
	return at.Key("valuesObject")
}

// expand fills in Argo CD's build environment, in which any other variable is empty. What is
// unknown offline stays: the revision, and what the Application's own deployer may fill in.
func (s *source) expand(text string) string {
	if s.Node.Unknown(text) && !strings.Contains(text, "ARGOCD_") {
		return text
	}
	return os.Expand(text, func(name string) string {
		if strings.HasPrefix(name, revisionVariable) {
			return name
		}
		return map[string]string{
			"$":                                 "$",
			"ARGOCD_APP_NAME":                   s.Node.Name,
			"ARGOCD_APP_NAMESPACE":              s.app.Namespace,
			"ARGOCD_APP_PROJECT_NAME":           cmp.Or(s.Node.Get("spec", "project").Str(), "default"),
			"ARGOCD_APP_SOURCE_PATH":            s.value.Get("path").Str(),
			"ARGOCD_APP_SOURCE_REPO_URL":        s.value.Get("repoURL").Str(),
			"ARGOCD_APP_SOURCE_TARGET_REVISION": s.value.Get("targetRevision").Text(),
		}[name]
	})
}

const revisionVariable = "ARGOCD_APP_REVISION"

// addValuesFiles merges each of valueFiles once. A file that is listed by name
// keeps that place, and a glob passes over it.
func (s *source) addValuesFiles(chart tool.Path, release *helm.Release) {
	type entry struct {
		file  tool.Path
		place object.Place
	}
	var entries []entry
	listed, merged := map[tool.Path]bool{}, map[tool.Path]bool{}
	for i, name := range s.value.Get("helm", "valueFiles").Items() {
		place := s.At(s.field.Key("helm", "valueFiles").Index(i))
		if file, ok := s.valuesPath(chart, release, name.Str(), place); ok {
			entries, listed[file] = append(entries, entry{file, place}), true
		}
	}
	optional := s.value.Get("helm", "ignoreMissingValueFiles").IsTrue()
	for _, e := range entries {
		names := []string{e.file.Name}
		if strings.ContainsAny(e.file.Name, "*?[") {
			// A glob that matches nothing is missing, like a file.
			if matches, _ := doublestar.Glob(e.file.Tree.FS, e.file.Name, doublestar.WithFilesOnly(), doublestar.WithNoFollow()); len(matches) > 0 {
				names = matches
			}
		}
		for _, name := range names {
			file := tool.Path{Tree: e.file.Tree, Name: name}
			if !merged[file] && (file == e.file || !listed[file]) && (!optional || file.Exists()) {
				merged[file] = true
				s.app.AddValuesFile(release, file, e.place)
			}
		}
	}
}

// valuesPath returns the file or the glob that an entry of valueFiles or fileParameters means, if it is at hand.
func (s *source) valuesPath(chart tool.Path, release *helm.Release, name string, place object.Place) (tool.Path, bool) {
	unknown := func(why string) (tool.Path, bool) {
		s.app.LacksValues(release, place, why)
		return tool.Path{}, false
	}
	ref, rest, _ := strings.Cut(name, "/")
	ref, byRef := strings.CutPrefix(ref, "$")
	if byRef = byRef && !strings.Contains(ref, "ARGOCD_"); !byRef {
		name = s.expand(name)
	}
	file := chart.Join(name)
	switch {
	case strings.Contains(name, "://"):
		return s.remoteValues(release, name, place)
	case strings.Contains(name, appset.Unknown):
		return unknown("the path of a values file takes a name or a label of a cluster that is not listed")
	case strings.Contains(name, revisionVariable):
		return unknown("the path of a values file takes the revision")
	case byRef:
		sources := s.Node.Get("spec", "sources").Slice()
		i := slices.IndexFunc(sources, func(source object.Value) bool { return source.Get("ref").Str() == ref })
		if i < 0 {
			return unknown("no source has the ref " + ref)
		}
		file.Name = repo.FromRoot(s.expand(rest))
		base, _ := doublestar.SplitPattern(file.Name)
		var err error
		if file.Tree, err = s.Checkout(s.app, gitOf(sources[i]), func(t *resolve.Tree) bool { return t.Exists(file.Name) || t.Has(base) }); err != nil {
			if miss, ok := errors.AsType[*resolve.Miss](err); ok && miss.Fetchable {
				return unknown(name + unfetched)
			}
			return unknown(name + " is in another repository or revision")
		}
	case helm.IsArchive(chart.Name):
		if path.Clean(name) == "values.yaml" {
			return file, false
		}
		data, err := helm.ReadArchived(chart.Tree.FS, chart.Name, repo.FromRoot(name))
		switch {
		case err == nil && chart.Tree.IsStored():
			return tool.Path{Tree: s.Runner.In(chart.Tree.Rewritten(path.Base(name), data)), Name: path.Base(name)}, true
		case errors.Is(err, io.EOF) && !strings.ContainsAny(name, "*?[") && s.value.Get("helm", "ignoreMissingValueFiles").IsTrue():
			return file, false
		}
		return unknown(name + " is inside the chart's archive")
	case path.IsAbs(name):
		file.Name = repo.FromRoot(name)
	}
	return file, true
}

// remoteValues returns the stored copy of a values file that is named by its URL.
func (s *source) remoteValues(release *helm.Release, url string, place object.Place) (tool.Path, bool) {
	if !strings.HasPrefix(url, "https://") && !strings.HasPrefix(url, "http://") || strings.Contains(url, "$") {
		s.app.LacksValues(release, place, resolve.DisplayURL(url)+" is remote")
		return tool.Path{}, false
	}
	ref := upstream.Ref{Kind: upstream.File, URL: url}
	tree, entry, err := s.Runner.Resolver.Stored().Get(ref)
	if s.app.App.Remotes = append(s.app.App.Remotes, object.Remote{Ref: ref, Place: place, Missing: err != nil}); err != nil {
		s.app.LacksValues(release, place, ref.Shown()+unfetched)
		return tool.Path{}, false
	}
	return tool.Path{Tree: s.Runner.In(tree), Name: entry.File}, true
}

const unfetched = " is remote and not stored; " + resolve.FetchIt
