// Package appset generates the Applications of an Argo CD ApplicationSet.
package appset

import (
	"errors"
	"fmt"
	"slices"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render"
	"github.com/prunelint/prunelint/internal/render/gotemplate"
	"github.com/prunelint/prunelint/internal/resolve"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// maxApplications bounds the parameter sets of one generator.
const maxApplications = 20_000

// Resolver returns the files of a Git repository, or why it cannot. holds says
// whether a generator's patterns match anything in a tree.
type Resolver func(git resolve.Ref, holds func(*resolve.Tree) bool) (*render.Tree, error)

// Environment is all that generators see, besides Git repositories. It is plain data.
type Environment struct {
	// Clusters are those that the repository or the config tells of.
	Clusters []Cluster
	// Earlier are the set's Applications in the revision that this one is compared
	// with. A cluster that was guessed there is not gone for being named no more.
	Earlier []*object.Object
	// NewGlobbing and HiddenFolders are Argo CD's settings for git generators.
	NewGlobbing, HiddenFolders bool
}

// unknownError is a failure that is no fault of the repository.
type unknownError = gotemplate.UnknownError

// run is one ApplicationSet being generated.
type run struct {
	set     *object.Object
	env     Environment
	resolve Resolver
	// goTemplate is the set's switch. All its templates are within runner's budget.
	goTemplate bool
	runner     *gotemplate.Runner
	batch      object.Batch
	// guessed holds the selectors for which the current generator made clusters up.
	guessed []object.Value
	// keys caches mentioned.
	keys map[string]string
	// outline makes what cannot be run give a result with no parameters, and an unknown
	// part of a pattern match anything. skipped is set once either happens.
	outline, skipped bool
}

func newRun(set *object.Object, resolver Resolver, options []string) *run {
	return &run{
		set: set, resolve: resolver, goTemplate: set.Get("spec", "goTemplate").IsTrue(),
		runner: gotemplate.New(gotemplate.Dialect{Options: options, Functions: functions}),
	}
}

// Generate returns the Applications of set. A generator that cannot run gives a
// gap or a fault, and the others still do.
func Generate(set *object.Object, env Environment, resolver Resolver) object.Batch {
	spec := set.Get("spec")
	r := newRun(set, resolver, spec.Get("goTemplateOptions").Strings())
	r.env = env
	origin := object.Origin{Place: set.Origin.Field(object.At("spec", "template")), Form: object.Generated}
	for i, generator := range spec.Get("generators").Items() {
		place := set.Origin.Field(object.At("spec", "generators").Index(i))
		for kind, body := range generator.Without("selector").Entries() { // Argo CD runs all that an entry has
			if err := r.applications(generator.Pick("selector").With(kind, body), origin); err != nil {
				r.fail(err, place)
			}
		}
		r.guessGaps(place)
	}
	r.batch.Objects = withoutRepeatedGuesses(r.batch.Objects)
	return r.batch
}

func (r *run) applications(generator object.Value, origin object.Origin) (failure error) {
	results, err := r.generate(generator, scope{})
	if err != nil && len(r.guessed) > 0 {
		return unknownError(err.Error())
	} else if err != nil {
		return err
	}
	_, body := kindOf(generator)
	template := fill(body.Get("template"), r.set.Get("spec", "template"))
	for _, res := range results {
		switch app, err := r.application(template, res.params); {
		case err == nil:
			r.batch.Objects = append(r.batch.Objects, object.New(r.locate(app, res.cluster), origin))
		case res.cluster != nil && res.cluster.Basis != Listed:
			failure = unknownError("for a cluster that is not listed, " + err.Error())
		default:
			return err
		}
	}
	return failure
}

// fill gives a generator's template the set's values wherever its own are false or empty.
func fill(own, base object.Value) object.Value {
	if base.Exists() && (own.Size() == 0 || own.IsFalse()) {
		return base
	}
	if own.Type() == object.MapType {
		for key, value := range base.Entries() {
			if key != "valuesObject" || !own.Get(key).Exists() { // Argo CD holds that as text
				own = own.With(key, fill(own.Get(key), value))
			}
		}
	}
	return own
}

// withoutRepeatedGuesses drops the Applications for guessed clusters whose names
// others have. A template that leaves the cluster out of the name is for only one.
func withoutRepeatedGuesses(apps []object.Object) []object.Object {
	taken := map[string]bool{}
	for i := range apps {
		taken[apps[i].Name] = taken[apps[i].Name] || ClusterOf(&apps[i]).Basis == Listed
	}
	return slices.DeleteFunc(apps, func(app object.Object) bool {
		repeated := taken[app.Name] && ClusterOf(&app).Basis != Listed
		taken[app.Name] = true
		return repeated
	})
}

func (r *run) application(template object.Value, p params) (object.Value, error) {
	app, err := r.renderValue(template, p)
	if err != nil {
		return app, err
	}
	meta := app.Get("metadata")
	if meta.Get("finalizers").Len() == 0 && !r.set.Get("spec", "syncPolicy", "preserveResourcesOnDeletion").IsTrue() {
		app = app.With("metadata", meta.With("finalizers", object.List(object.String(deployer.ArgoFinalizer))))
	}
	if app, err = r.patch(app, p); err != nil {
		return app, err
	}
	var namespace object.Value
	if r.set.Namespace != "" {
		namespace = object.String(r.set.Namespace)
	}
	return app.With("apiVersion", object.String("argoproj.io/v1alpha1")).
		With("kind", object.String("Application")).
		With("metadata", app.Get("metadata").With("namespace", namespace)), nil
}

// patch applies spec.templatePatch, a strategic merge in which finalizers are
// the one list that is united.
func (r *run) patch(app object.Value, p params) (object.Value, error) {
	text, err := r.renderText(r.set.Get("spec", "templatePatch").Str(), p)
	if err != nil {
		return app, err
	}
	patch, err := yamlfile.FirstValue([]byte(text))
	if err != nil {
		return app, fmt.Errorf("templatePatch does not render to YAML: %w", err)
	}
	patched := app.Merge(patch)
	if patch.Get("spec", "project").Exists() { // a patch cannot change it
		patched = patched.With("spec", patched.Get("spec").With("project", app.Get("spec", "project")))
	}
	if added := patch.Get("metadata", "finalizers").Strings(); len(added) > 0 {
		united := collect.Map(collect.Distinct(append(app.Get("metadata", "finalizers").Strings(), added...)), object.String)
		patched = patched.With("metadata", patched.Get("metadata").With("finalizers", object.List(united...)))
	}
	return patched, nil
}

func (r *run) fail(err error, place object.Place) {
	if _, unknown := errors.AsType[unknownError](err); unknown {
		r.batch.Gaps = append(r.batch.Gaps, object.Gap{
			Reason: fmt.Sprintf("Some Applications of ApplicationSet %s are unknown: %v.", r.set.Name, err),
			Place:  place,
		})
		return
	}
	r.batch.Faults = append(r.batch.Faults, object.Fault{
		Kind:    object.RenderFailed,
		Message: fmt.Sprintf("ApplicationSet %s cannot generate its Applications: %v.", r.set.Name, err),
		Remedy:  "Correct the generator or the template.",
		Place:   place,
	})
}
