package helmfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/gotemplate"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

const (
	defaultEnvironment = "default"
	// maxDepth bounds a chain of sub-helmfiles, bases or inherited templates.
	maxDepth = 16
	// readCost is what opening a file takes from the templates' budget.
	readCost = 8 << 10
)

var errTooDeep = fmt.Errorf("it includes itself, or passes the limit of %d levels", maxDepth)

// outcome is what one helmfile gives in one environment. It is cached.
type outcome struct {
	Root, Environment string
	Releases          []*release
	Failures          []failure
	// Environments are all those that were declared on the way.
	Environments []string
	// Takes are the helmfiles, values files and patches that were read.
	Takes []string
}

// failure is a helmfile whose releases are not known.
type failure struct {
	File, Why string
	Fault     bool
}

// mistake is an error that no setting of the machine would mend.
type mistake struct{ error }

// evaluation is one run of a helmfile.
type evaluation struct {
	outcome
	files  fs.FS
	runner *gotemplate.Runner
	scope  scope
	// reads and doubts are the files and the unknowns that bear on what is being evaluated.
	reads, doubts []string
	// meansDefault is set if the root declares the default environment, which every helmfile has.
	meansDefault bool

	probing  bool
	unknowns []string
	held     map[string][]int
}

func evaluate(files fs.FS, root, environment string) outcome {
	run := func(probing bool) *evaluation {
		e := &evaluation{outcome: outcome{Root: root, Environment: environment}, files: files, probing: probing, held: map[string][]int{}}
		e.runner = gotemplate.New(gotemplate.Dialect{Options: []string{"missingkey=error"}, Functions: e.functions()})
		e.visit(root, state{}, 0)
		return e
	}
	e := run(false)
	if len(e.unknowns) > 0 {
		e.adoptDoubts(run(true))
	}
	return e.outcome
}

// state is a helmfile, as far as it has been read.
type state struct {
	dir  string
	spec object.Value
	// The state values are those of the environment over the defaults. passed are
	// those that a parent gives.
	defaults, values, passed object.Value
	selectors                []string
}

func (s *state) merged() object.Value { return overlay(overlay(object.Map(), s.defaults), s.values) }

// data returns what a template sees of a state.
func (e *evaluation) data(s *state) map[string]any {
	values := gotemplate.Data[int](s.merged())
	environment := map[string]any{
		"Name": e.Environment, "Values": gotemplate.Data[int](overlay(object.Map(), s.values)),
		"KubeContext": s.spec.Get("environments", e.Environment, "kubeContext").Text(),
	}
	return map[string]any{"Environment": environment, "Values": values, "StateValues": values, "Namespace": s.spec.Get("namespace").Text()}
}

func (e *evaluation) fail(file string, err error) {
	_, fault := errors.AsType[mistake](err)
	if f := (failure{file, err.Error(), fault && len(e.unknowns) == 0}); !slices.Contains(e.Failures, f) {
		e.Failures = append(e.Failures, f)
	}
}

// visit adds the releases of a helmfile and of those below it.
func (e *evaluation) visit(file string, s state, depth int) {
	defer func(reads, doubts []string) { e.reads, e.doubts = reads, doubts }(e.reads, e.doubts)
	s.dir = path.Dir(file)
	takes := e.Takes
	err := e.load(file, &s, depth)
	declared := s.spec.Get("environments")
	e.meansDefault = e.meansDefault || depth == 0 && e.Environment == defaultEnvironment && has(declared, defaultEnvironment)
	if declared.Len() > 0 && !has(declared, e.Environment) {
		// If no environment of its parent's is one of its own, it is run on its own.
		if e.Takes = takes; !e.meansDefault {
			return
		}
	}
	if err != nil {
		e.fail(file, err)
		return
	}
	if declared.Len() > 0 || s.passed.Exists() || e.Environment == defaultEnvironment {
		for i, spec := range s.spec.Get("releases").Items() {
			e.addRelease(file, i, &s, spec)
		}
	}
	for _, entry := range s.spec.Get("helmfiles").Items() {
		if err := e.visitBelow(&s, entry, depth+1); err != nil {
			e.fail(file, err)
		}
	}
}

func has(m object.Value, key string) bool { return m.Get(key).Type() != object.Missing }

// visitBelow follows an entry of helmfiles.
func (e *evaluation) visitBelow(parent *state, entry object.Value, depth int) (err error) {
	inherits := entry.Get("inherits").Strings()
	below := state{selectors: entry.Get("selectors").Strings(), spec: parent.spec.Pick(inherits...).With("environments", object.Value{})}
	if !entry.Get("selectors").Exists() {
		below.selectors = parent.selectors
	}
	if entry.Get("values").Len() > 0 {
		if below.passed, err = e.stateValues(&state{dir: parent.dir}, entry.Pick("values")); err != nil {
			return err
		}
	}
	if slices.Contains(inherits, "environments") {
		below.passed = overlay(parent.merged(), below.passed)
	}
	matches, err := e.find(parent.dir, cmp.Or(entry.Str(), entry.Get("path").Str()), parent.spec.Get("missingFileHandler"))
	for _, match := range matches {
		files, _ := fs.Glob(e.files, path.Join(match, "*.y*ml*")) // a file has none
		if len(files) == 0 {
			e.visit(match, below, depth)
		}
		for _, file := range collect.Filter(files, isYAML) {
			e.visit(file, below, depth)
		}
	}
	return err
}

// load reads the parts of a file into s. Each part sees the values of those before.
func (e *evaluation) load(file string, s *state, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	text, err := e.read(file)
	if err != nil {
		return err
	}
	e.Takes = append(e.Takes, file)
	templated, line := isTemplate(file, text), 1
	for part := range strings.SplitSeq(text, "\n---\n") {
		s.values = overlay(s.values, s.passed)
		documents, err := e.documents(file, s.dir, part, templated, e.data(s))
		if err != nil {
			return err
		}
		var own object.Value
		for _, document := range documents {
			own = extend(own, locate(document, file, part, line))
		}
		if err := e.apply(s, own, depth); err != nil {
			return err
		}
		line += strings.Count(part, "\n") + 2
	}
	return nil
}

// isTemplate also knows the helmfiles from before Helmfile 1, which needed no .gotmpl.
func isTemplate(file, text string) bool {
	if path.Ext(file) == ".gotmpl" || strings.Contains(text, "{{`") {
		return true
	}
	_, err := yamlfile.Values([]byte(text))
	return err != nil && strings.Contains(text, "{{")
}

// apply lays one part, over its bases, on s.
func (e *evaluation) apply(s *state, own object.Value, depth int) error {
	var part object.Value
	for _, name := range own.Get("bases").Strings() {
		base := state{dir: s.dir, defaults: s.defaults, values: s.values}
		err := e.load(join(s.dir, name), &base, depth+1)
		if part = extend(part, base.spec); err != nil {
			s.spec = overlay(s.spec, part.Pick("environments"))
			return err
		}
	}
	part = extend(part, own)
	for name := range part.Get("environments").Entries() {
		e.Environments = append(e.Environments, name)
	}
	s.spec = merge(s.spec, part, func(was, is object.Value) object.Value {
		if is.Type() == object.ListType && is.Len() == 0 {
			return was
		}
		return is
	})
	values, err := e.stateValues(s, part.Get("environments", e.Environment))
	if err != nil {
		return err
	}
	defaults, err := e.stateValues(s, part.Pick("values"))
	s.defaults, s.values = overlay(s.defaults, defaults), overlay(s.values, values)
	return err
}

// stateValues merges the values, and then the secrets, of an environment or its like.
func (e *evaluation) stateValues(s *state, from object.Value) (object.Value, error) {
	merged, entries := object.Map(), from.Get("values").Slice()
	if from.Get("mergeStrategy").Str() == "fallback" {
		slices.Reverse(entries)
	}
	for _, entry := range append(entries, from.Get("secrets").Slice()...) {
		layers, err := e.layers(s.dir, entry, from.Get("missingFileHandler"), e.data(s))
		if _, fault := errors.AsType[mistake](err); fault {
			return merged, err
		} else if err != nil {
			e.unknowns = append(e.unknowns, fmt.Sprintf("some state values (%v)", err))
			e.doubts = append(e.doubts, e.unknowns[len(e.unknowns)-1])
		}
		for _, layer := range layers {
			merged = overlay(merged, layer.Value)
		}
	}
	e.noteHeld(merged)
	return merged, nil
}
