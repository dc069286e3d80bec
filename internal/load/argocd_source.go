package load

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/prunelint/prunelint/internal/load/wildcard"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/render/kustomize"
)

// argoSource is one source of an Application.
type argoSource struct {
	*definition
	plan   *plan
	source object.Value
	field  object.Path
}

func gitOf(source object.Value) gitSource {
	return gitSource{source.Get("repoURL").Str(), source.Get("targetRevision").Text()}
}

func (s *argoSource) place(keys ...string) object.Place { return s.at(s.field.Key(keys...)) }

func (s *argoSource) add() {
	p, git := s.plan, gitOf(s.source)
	chart := s.source.Get("chart").Str()
	if chart == "" && strings.HasPrefix(git.url, "oci://") && s.source.Get("helm").Exists() {
		chart = path.Base(git.url)
	}
	switch {
	case chart != "":
		p.addSource(chartSource(git.url, chart))
		if archive, ok := p.findArchive(chart, git.revision, git.url, s.place("chart")); ok {
			s.addChart(archive)
		}
	case s.source.Get("ref").Exists() && s.source.Get("path").Str() == "":
		// It only lends its files to another source.
	default:
		if dir, ok := s.locate(p, git, s.source.Get("path").Text(), s.place("path")); ok {
			s.override(dir)
			s.addFolder(dir)
		}
	}
}

// override merges in the parameters that files in the app's folder set.
func (s *argoSource) override(dir string) {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + s.node.Name + ".yaml"} {
		file := path.Join(dir, name)
		if len(s.repo.Under(file)) == 0 {
			continue
		}
		s.plan.app.Files = append(s.plan.app.Files, file)
		documents, err := s.repo.values(file)
		if err != nil {
			s.plan.fault(object.Place{File: file}, "Correct the file.", "The parameters of app %s cannot be read: %v.", s.plan.app.Name, err)
		} else if len(documents) > 0 {
			s.source = s.source.Merge(pick(documents[0], "helm", "kustomize", "directory", "plugin"))
		}
	}
}

// addFolder chooses the tool as Argo CD does.
func (s *argoSource) addFolder(dir string) {
	_, isKustomization := kustomize.FileIn(s.repo.FS, dir)
	isChart := s.repo.exists(path.Join(dir, chartFile))
	switch {
	case s.source.Get("plugin").Exists():
		name := strings.TrimSpace("plugin " + s.source.Get("plugin", "name").Str())
		s.plan.gap(s.place("plugin"), "App %s is rendered by the %s, which is not run; pipe its output into `prunelint lint -`.", s.plan.app.Name, name)
	case isChart && (s.source.Get("helm").Exists() || !isKustomization):
		s.addChart(dir)
	case isKustomization && pick(s.source.Get("directory"), "include", "exclude").Len() == 0 && !s.source.Get("directory", "recurse").IsTrue():
		s.plan.jobs = append(s.plan.jobs, build{kustomize.Request{Dir: dir, Edit: argoEdit(s.source.Get("kustomize")), EditPlace: s.place("kustomize")}})
	default:
		s.addDirectory(dir)
	}
}

func (s *argoSource) addDirectory(dir string) {
	options := s.source.Get("directory")
	matcher := func(key string, otherwise bool) func(string) bool {
		if pattern := options.Get(key).Str(); pattern != "" {
			return wildcard.Matcher(pattern)
		}
		return func(string) bool { return otherwise }
	}
	include, exclude, recurse := matcher("include", true), matcher("exclude", false), options.Get("recurse").IsTrue()
	var files []string
	for _, file := range s.repo.Under(dir) {
		switch name := relative(file, dir); {
		case !recurse && strings.Contains(name, "/"), exclude(name), !include(name):
		case hasExtension(file, ".jsonnet"):
			s.plan.gap(object.Place{File: file}, "App %s is rendered by Jsonnet, which is not run; pipe its output into `prunelint lint -`.", s.plan.app.Name)
		case s.marks[file]&skippedByArgo != 0:
			s.plan.also = append(s.plan.also, file)
		case mayBeManifest(file):
			files = append(files, file)
		}
	}
	s.plan.jobs = append(s.plan.jobs, plainFiles{files: files})
}

// argoEdit turns an Application's kustomize options into kustomization fields.
func argoEdit(options object.Value) object.Value {
	edit := pick(options, "namePrefix", "nameSuffix", "namespace", "commonAnnotations", "patches", "components")
	if labels := options.Get("commonLabels"); labels.Len() > 0 {
		edit = edit.With("labels", object.List(object.Map(
			object.Entry{Key: "pairs", Value: labels},
			object.Entry{Key: "includeSelectors", Value: object.Bool(!options.Get("labelWithoutSelector").IsTrue())},
			object.Entry{Key: "includeTemplates", Value: object.Bool(options.Get("labelIncludeTemplates").IsTrue())},
		)))
	}
	var images, replicas []object.Value
	for _, image := range options.Get("images").Strings() {
		images = append(images, imageEntry(image))
	}
	for _, entry := range options.Get("replicas").Items() {
		if count, err := strconv.ParseInt(entry.Get("count").Text(), 10, 32); err == nil {
			replicas = append(replicas, entry.With("count", object.Int(count)))
		}
	}
	return edit.Merge(pick(object.Map(object.Entry{Key: "images", Value: object.List(images...)}, object.Entry{Key: "replicas", Value: object.List(replicas...)}), "images", "replicas"))
}

// imageEntry reads [old=]name[:tag][@digest].
func imageEntry(text string) object.Value {
	old, name, renamed := strings.Cut(text, "=")
	if !renamed {
		name = old
	}
	name, digest, _ := strings.Cut(name, "@")
	tag := ""
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		name, tag = name[:colon], name[colon+1:]
	}
	if !renamed {
		old, name = name, ""
	}
	var entries []object.Entry
	for key, value := range map[string]string{"name": old, "newName": name, "newTag": tag, "digest": digest} {
		if value != "" {
			entries = append(entries, object.Entry{Key: key, Value: object.String(value)})
		}
	}
	return object.Map(entries...)
}

func (s *argoSource) addChart(chart string) {
	p, options := s.plan, s.source.Get("helm")
	release := helm.Release{
		Chart: chart, Name: cmp.Or(options.Get("releaseName").Str(), s.node.Name),
		Namespace: cmp.Or(options.Get("namespace").Str(), p.namespace),
		SkipCRDs:  options.Get("skipCrds").IsTrue(), Place: s.place(),
		KubeVersion: options.Get("kubeVersion").Text(), APIVersions: options.Get("apiVersions").Strings(),
	}
	environment := s.environment()
	for i, name := range options.Get("valueFiles").Items() {
		place := s.at(s.field.Key("helm", "valueFiles").Index(i))
		for _, file := range s.valueFiles(&release, environment.Replace(name.Str()), place) {
			if !options.Get("ignoreMissingValueFiles").IsTrue() || s.repo.exists(file) {
				p.addValues(&release, file, place)
			}
		}
	}
	if values := options.Get("valuesObject"); values.Exists() {
		addValuesMap(&release, values)
	} else {
		p.addValuesText(&release, options.Get("values").Str(), s.place("helm", "values"))
	}
	for _, parameter := range options.Get("parameters").Items() {
		release.Set = append(release.Set, helm.Parameter{
			Name: parameter.Get("name").Str(), Value: environment.Replace(parameter.Get("value").Text()), ForceString: parameter.Get("forceString").IsTrue(),
		})
	}
	for i, parameter := range options.Get("fileParameters").Items() {
		place := s.at(s.field.Key("helm", "fileParameters").Index(i))
		for _, file := range s.valueFiles(&release, parameter.Get("path").Str(), place) {
			if data, err := fs.ReadFile(s.repo.FS, file); p.checkPath(file, place) && err == nil {
				release.Set = append(release.Set, helm.Parameter{Name: parameter.Get("name").Str(), Value: string(data), ForceString: true})
				p.app.Files = append(p.app.Files, file)
			}
		}
	}
	p.addRelease(install{Release: release})
}

// environment fills in the variables of Argo CD's build environment that are known offline.
func (s *argoSource) environment() *strings.Replacer {
	var pairs []string
	for _, pair := range [][2]string{
		{"NAMESPACE", s.plan.namespace}, // before NAME, which is its prefix
		{"NAME", s.node.Name},
		{"SOURCE_PATH", s.source.Get("path").Str()},
		{"SOURCE_REPO_URL", s.source.Get("repoURL").Str()},
		{"SOURCE_TARGET_REVISION", s.source.Get("targetRevision").Text()},
	} {
		pairs = append(pairs, "$ARGOCD_APP_"+pair[0], pair[1], "${ARGOCD_APP_"+pair[0]+"}", pair[1])
	}
	return strings.NewReplacer(pairs...)
}

// valueFiles returns the repository's files that an entry of valueFiles means.
func (s *argoSource) valueFiles(release *helm.Release, name string, place object.Place) []string {
	unknown := func(why string) []string {
		s.plan.unknownValues(release, place, why)
		return nil
	}
	file := path.Join(release.Chart, name)
	switch {
	case strings.Contains(name, "://"):
		return unknown(displayURL(name) + " is remote")
	case strings.HasPrefix(name, "$"):
		ref, rest, _ := strings.Cut(name[1:], "/")
		sources := s.node.Get("spec", "sources").Slice()
		i := slices.IndexFunc(sources, func(source object.Value) bool { return source.Get("ref").Str() == ref })
		if i < 0 {
			return unknown("no source has the ref " + ref)
		}
		file = fromRoot(rest)
		base, _ := doublestar.SplitPattern(file)
		if s.origins.remote(gitOf(sources[i]), s.repo.exists(file) || base != "." && s.repo.exists(base)) != "" {
			return unknown(name + " is in another repository or revision")
		}
	case hasExtension(release.Chart, ".tgz"):
		if path.Clean(name) == "values.yaml" {
			return nil
		}
		return unknown(name + " is inside the chart's archive")
	case path.IsAbs(name):
		file = fromRoot(name)
	}
	if !strings.ContainsAny(file, "*?[") {
		return []string{file}
	}
	return slices.DeleteFunc(slices.Clone(wildcard.Candidates(s.repo.Files, file)), func(candidate string) bool {
		return !doublestar.MatchUnvalidated(file, candidate)
	})
}
