package helmfile

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/gotemplate"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// release is an entry of releases, with its templates run.
type release struct {
	// Position identifies the entry in two evaluations.
	Position string
	Spec     object.Value
	// Dir is where its paths count from, and Repository the URL of its chart's.
	Dir, Repository string
	// Lock is the file in which `helmfile deps` records the versions of charts.
	Lock string
	// Context is its kubeContext, unless that is just its environment's.
	Context string
	// Skipped is set if a condition or a selector leaves it out.
	Skipped bool
	Values  []graph.Values
	// Patches are the fields of a kustomization that edits its objects.
	Patches object.Value
	Files   []string
	// Doubts are the unknowns that bear on it, and ValueDoubts those of its values alone.
	Doubts, ValueDoubts []string
	// Lacks says why some values are missing, and Mistakes too, where that is a fault.
	Lacks, Mistakes []string
}

func (r *release) uninstalled() bool { return r.Spec.Get("installed").IsFalse() }

func (r *release) text(key string) string { return strings.TrimSpace(r.Spec.Get(key).Text()) }

func (r *release) namespace() string { return cmp.Or(r.text("namespace"), "default") }

func (r *release) place(key string) object.Place {
	line, _ := r.Spec.Get(key).Int()
	return object.Place{File: r.text(fileKey), Line: int(line)}
}

func (r *release) lacks(err error) {
	if _, fault := errors.AsType[mistake](err); fault {
		r.Mistakes = append(r.Mistakes, err.Error())
	} else if err != nil {
		r.Lacks = append(r.Lacks, err.Error())
	}
}

func (e *evaluation) addRelease(file string, index int, s *state, spec object.Value) {
	defer func(reads, doubts []string) { e.reads, e.doubts = reads, doubts }(e.reads, e.doubts)
	r := &release{Position: fmt.Sprint(file, index), Dir: s.dir}
	defaults := s.spec.Get("helmDefaults")
	spec, err := e.inherit(s, withDefaultInherit(s, spec), 0)
	if err == nil {
		spec = overlay(defaults.Pick("kubeContext", "cascade", "postRenderer", "wait", "waitForJobs", "timeout"), overlay(s.spec.Pick("missingFileHandler", "kubeVersion", "apiVersions"), spec))
		spec = overlay(spec, s.spec.Pick("namespace", "kubeContext", "chart").With("labels", s.spec.Get("commonLabels")))
		r.Spec, err = e.expand(s, spec)
	}
	if err != nil {
		e.fail(file, fmt.Errorf("in release %d, %w", index+1, err))
		return
	}
	context := cmp.Or(s.spec.Get("environments", e.Environment, "kubeContext").Text(), defaults.Get("kubeContext").Text())
	if r.text("kubeContext") != context && r.text("kubeContext") != defaults.Get("kubeContext").Text() {
		r.Context = r.text("kubeContext")
	}
	if condition := r.text("condition"); condition != "" && !strings.EqualFold(condition, "true") {
		enabled := s.merged().Get(strings.Split(condition, ".")...)
		r.Spec, r.Skipped = r.Spec.With("condition", enabled), !enabled.IsTrue()
	}
	// Only `helm template` takes --include-crds, so with it nothing is ever installed.
	r.Skipped = r.Skipped || !r.selected(s.selectors) || slices.Contains(defaults.Get("args").Strings(), "--include-crds")
	r.Repository = repositoryOf(s, r.text("chart"))
	stem, _, _ := strings.Cut(strings.TrimSuffix(path.Base(r.text(fileKey)), ".gotmpl"), ".y")
	r.Lock = join(s.dir, cmp.Or(s.spec.Get("lockFilePath").Str(), stem+".lock"))
	r.Doubts = slices.Clone(e.doubts)
	e.addValues(s, r)
	r.ValueDoubts, r.Files = slices.Clone(e.doubts[len(r.Doubts):]), slices.Clone(e.reads)
	e.Releases = append(e.Releases, r)
}

func repositoryOf(s *state, chart string) string {
	alias, rest, _ := strings.Cut(chart, "/")
	for _, repository := range slices.Backward(s.spec.Get("repositories").Slice()) {
		switch url := strings.TrimSuffix(repository.Get("url").Str(), "/"); {
		case repository.Get("name").Text() != alias:
		case repository.Get("oci").IsTrue() || strings.HasPrefix(url, "oci://"):
			return "oci://" + strings.TrimPrefix(url, "oci://") + "/" + rest
		default:
			return url
		}
	}
	return ""
}

func withDefaultInherit(s *state, spec object.Value) object.Value {
	own, names := spec.Get("inherit").Slice(), s.spec.Get("defaultInherit")
	if spec.Get("inherit", "template").Exists() {
		own = []object.Value{spec.Get("inherit")}
	}
	var first []object.Value
	for _, name := range append(names.Slice(), names) {
		if name.Str() != "" && !slices.ContainsFunc(own, func(v object.Value) bool { return v.Get("template") == name }) {
			first = append(first, object.Map().With("template", name))
		}
	}
	return spec.With("inherit", object.List(append(first, own...)...))
}

// inherit lays a release, or a template, over the templates that it names.
func (e *evaluation) inherit(s *state, spec object.Value, depth int) (merged object.Value, err error) {
	if depth > maxDepth {
		return merged, errTooDeep
	}
	for _, entry := range spec.Get("inherit").Items() {
		from := s.spec.Get("templates", entry.Get("template").Text())
		if !from.Exists() {
			return merged, mistake{errors.New("inherit names a template that is not defined")}
		}
		if from, err = e.inherit(s, from, depth+1); err != nil {
			return merged, err
		}
		merged = extend(merged, from.Without(entry.Get("except").Strings()...))
	}
	return extend(merged, spec.Without("inherit")), e.runner.Spend(1<<10 + merged.Size() + spec.Size())
}

func (e *evaluation) releaseData(s *state, spec object.Value) map[string]any {
	data := e.data(s)
	text := func(key string) string { return spec.Get(key).Text() }
	data["KubeContext"], data["Chart"] = s.spec.Get("kubeContext").Text(), s.spec.Get("chart").Text()
	data["Release"] = map[string]any{
		"Name": text("name"), "Namespace": text("namespace"), "Chart": text("chart"), "ChartVersion": text("version"),
		"KubeContext": text("kubeContext"), "Labels": gotemplate.Data[int](overlay(object.Map(), spec.Get("labels"))),
	}
	return data
}

// expand runs the templates in a release's own fields.
func (e *evaluation) expand(s *state, spec object.Value) (_ object.Value, err error) {
	var data map[string]any
	run := func(v object.Value) object.Value {
		if err != nil || !v.Contains("{{") {
			return v
		}
		if data == nil {
			data = e.releaseData(s, spec)
		}
		v, err = v.MapStrings(func(text string) (object.Value, error) {
			out, err := e.execute(s.dir, text, data)
			return object.String(out), err
		})
		return v
	}
	// These may refer to one another, so they are run until they settle.
	const rounds = 6
	names, last := spec.Pick("name", "namespace", "chart", "version", "labels"), object.Value{}
	for i := 0; i < rounds && last != spec; i++ {
		last, spec = spec, overlay(spec, run(names))
		data = nil
	}
	for _, key := range []string{"installed", "condition"} {
		if text := spec.Get(key + "Template"); text.Exists() {
			v, _ := yamlfile.FirstValue([]byte(run(text).Text())) // Helmfile stops at what is no boolean
			spec = spec.With(key, v)
		}
	}
	values := spec.Get("values").Slice()
	for i, v := range values {
		if v.Type() != object.MapType {
			values[i] = run(v)
		}
	}
	spec = spec.With("values", object.List(append(run(spec.Get("valuesTemplate")).Slice(), values...)...))
	spec = spec.With("set", extend(run(spec.Get("setTemplate")), spec.Get("set")))
	return overlay(spec, run(spec.Pick("needs", "secrets"))), err
}

// selected reports whether any of the selectors, if there are some, takes the release.
func (r *release) selected(selectors []string) bool {
	labels := overlay(r.Spec.Pick("name", "namespace").With("chart", object.String(path.Base(r.text("chart")))), r.Spec.Get("labels"))
	return len(selectors) == 0 || slices.ContainsFunc(selectors, func(selector string) bool {
		return !slices.ContainsFunc(strings.Split(selector, ","), func(term string) bool {
			key, want, _ := strings.Cut(term, "=")
			key, negated := strings.CutSuffix(key, "!")
			return (labels.Get(key).Text() == want) == negated
		})
	})
}

// layers returns the values of an entry, which is a map or names files.
func (e *evaluation) layers(dir string, entry, missingFileHandler object.Value, data map[string]any) (layers []graph.Values, err error) {
	if entry.Type() == object.MapType {
		return []graph.Values{{Value: e.withoutSecrets(entry)}}, nil
	}
	files, err := e.find(dir, entry.Text(), missingFileHandler)
	for _, file := range files {
		text, err := e.read(file)
		if err != nil {
			return nil, err
		}
		e.Takes = append(e.Takes, file)
		documents, err := e.documents(file, path.Dir(file), text, path.Ext(file) == ".gotmpl", data)
		if err != nil {
			return nil, err
		}
		for _, document := range documents {
			layers = append(layers, graph.Values{Value: e.withoutSecrets(document), Place: object.Place{File: file}})
		}
	}
	return layers, err
}

func (e *evaluation) addValues(s *state, r *release) {
	data := e.releaseData(s, r.Spec)
	load := func(key, prefix string) (all []graph.Values) {
		for _, entry := range r.Spec.Get(key).Items() {
			if entry.Type() != object.MapType {
				entry = object.String(prefix + entry.Text())
			}
			layers, err := e.layers(s.dir, entry, r.Spec.Get("missingFileHandler"), data)
			r.lacks(err)
			all = append(all, layers...)
		}
		return all
	}
	r.Values = append(load("values", r.text("valuesPathPrefix")), load("secrets", r.text("valuesPathPrefix"))...)
	e.addParameters(r, "set")
	e.addParameters(r, "setString")
	if r.Spec.Get("env").Len() > 0 {
		r.lacks(errors.New("env reads the environment"))
	}
	var patches []object.Value
	for _, patch := range load("jsonPatches", "") {
		patches = append(patches, patch.Value.Pick("target").With("patch", asText(patch.Value.Get("patch"))))
	}
	for _, patch := range load("strategicMergePatches", "") {
		patches = append(patches, object.Map().With("patch", asText(patch.Value)))
	}
	transformers := collect.Map(load("transformers", ""), func(layer graph.Values) object.Value { return asText(layer.Value) })
	r.Patches = object.Map().With("patches", object.List(patches...)).With("transformers", object.List(transformers...)).Pick("patches", "transformers")
}

func asText(v object.Value) object.Value { return object.String(v.String()) }

// escape keeps Helm from reading text as a list, or as several parameters.
var escape = strings.NewReplacer("{", `\{`, "}", `\}`, ",", `\,`).Replace

func (e *evaluation) addParameters(r *release, key string) {
	for _, entry := range r.Spec.Get(key).Items() {
		entry = e.withoutSecrets(entry)
		value, literal := escape(entry.Get("value").Text()), key == "setString"
		switch file := entry.Get("file").Str(); {
		case value != "":
		case file != "":
			text, err := e.read(join(r.Dir, file))
			r.lacks(err)
			value, literal = escape(strings.ReplaceAll(text, `\`, `\\`)), true
		case entry.Get("values").Len() > 0:
			items := collect.Map(entry.Get("values").Slice(), func(item object.Value) string { return escape(item.Text()) })
			value = "{" + strings.Join(items, ",") + "}"
		default:
			continue
		}
		r.Values = append(r.Values, graph.Values{Key: entry.Get("name").Text(), Value: object.String(value), Literal: literal})
	}
}
