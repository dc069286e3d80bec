package argocd

import (
	"context"
	"slices"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/discover/argocd/appset"
	"github.com/prunelint/prunelint/internal/discover/tool"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/reads"
	"github.com/prunelint/prunelint/internal/render"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/resolve"
)

func applicationSet(d *tool.Definition) []*tool.AppSpec {
	settings := settingsFor(d, d.Node.Namespace)
	by := deployer.ApplicationSet{
		ApplicationsSync: settings.policy(d.Node.Get("spec", "syncPolicy", "applicationsSync").Str()),
		Finalizer:        slices.Contains(d.Node.Finalizers(), deployer.ArgoFinalizer),
	}
	app := d.NewApp("applicationset/"+d.Node.Name, d.Cluster, by)
	env := appset.Environment{
		Earlier:       generatedInBase(d),
		NewGlobbing:   settings.switchedOn(controllerParam + "enable.new.git.file.globbing"),
		HiddenFolders: settings.switchedOn("reposerver.include.hidden.directories"),
	}
	if appset.SelectsClusters(&d.Node.Object) {
		d.Missed = true // any app may yet render a cluster Secret
		env.Clusters = clustersFor(d)
	}
	for _, c := range env.Clusters {
		app.App.Destinations = append(app.App.Destinations, c.Name, c.Server)
	}
	app.App.Destinations = slices.DeleteFunc(app.App.Destinations, func(name string) bool {
		return name == "" || name == appset.LocalName || name == appset.LocalServer
	})
	app.Add(d.Work, tool.Computed(generation{d.Repository, recipe{&d.Node.Object, env}, by}.run), object.Place{})
	return []*tool.AppSpec{app}
}

// generatedInBase returns a set's Applications in the base of a diff. Overlays may each have a set of one ID.
func generatedInBase(d *tool.Definition) (generated []*object.Object) {
	overlay := func(set *graph.Node) string {
		if set.App.DiscoveredBy == graph.Loose {
			return ""
		}
		return set.App.Source
	}
	for _, app := range d.AppsInBase() {
		if overlay(app.Definition) == overlay(d.Node) {
			for _, n := range app.Nodes {
				generated = append(generated, &n.Object)
			}
		}
	}
	return generated
}

// recipe is all that the Applications of a set depend on, unless it runs a git generator.
type recipe struct {
	Set *object.Object
	appset.Environment
}

// uncached keeps a result out of the cache once a git generator has run, as that depends
// on the names of all files, which no log holds.
func uncached(resolver appset.Resolver, log *reads.Log) appset.Resolver {
	return func(git resolve.Ref, holds func(*resolve.Tree) bool) (*render.Tree, error) {
		log.Add(reads.Read{Op: reads.Machine})
		return resolver(git, holds)
	}
}

// generation is the run of an ApplicationSet's generators.
type generation struct {
	repo *tool.Repository
	recipe
	by deployer.ApplicationSet
}

func (s generation) run(context.Context) object.Batch {
	batch := render.Cached(s.repo.Work, s.recipe, func(log *reads.Log) object.Batch {
		return appset.Generate(s.Set, s.Environment, uncached(s.repo.Resolve, log))
	}).Without(s.refuted)
	batch.Objects = slices.Clone(batch.Objects)
	existing := map[string]*object.Object{}
	for _, app := range s.Earlier {
		existing[app.Name] = app
	}
	uses := map[string]int{}
	for _, app := range batch.Objects {
		uses[app.Name]++
	}
	for i, app := range batch.Objects {
		if live := existing[app.Name]; live != nil && uses[app.Name] > 1 { // Argo CD applies none of them
			batch.Objects[i].Body = live.Body
		} else if live != nil {
			batch.Objects[i].Body = s.updated(live, &app)
		}
	}
	return batch
}

// updated returns what the set makes of an Application that exists in the base.
func (s generation) updated(live, app *object.Object) object.Value {
	if s.by.Sync(app).CreateOnly {
		return live.Body
	}
	body := app.Body
	for _, entry := range s.Set.Get("spec", "ignoreApplicationDifferences").Items() {
		if name := entry.Get("name").Str(); name == "" || name == app.Name {
			body = deployer.IgnoredFields(entry).Applied(live.Body, body)
		}
	}
	return body
}

// refuted reports whether an Application is for a cluster that the set only may select,
// and has no folder. A list of overrides often serves the sets of several environments.
func (s generation) refuted(app *object.Object) bool {
	if basis := appset.ClusterOf(app).Basis; basis != appset.Named && basis != appset.Elsewhere ||
		slices.ContainsFunc(s.Earlier, func(earlier *object.Object) bool { return earlier.Name == app.Name }) {
		return false
	}
	return slices.ContainsFunc(sourcesOf(app), func(source object.Value) bool {
		if source.Get("path").Str() == "" || source.Get("path").Contains(appset.Unknown) {
			return false
		}
		tree, err := s.repo.Resolve(gitOf(source), func(*resolve.Tree) bool { return true })
		return err == nil && !tree.IsStored() && !tree.Exists(repo.FromRoot(source.Get("path").Str()))
	})
}

// allowForGuess marks the app of an Application whose cluster is not listed. If the
// cluster has a part in its sources, a path that leads nowhere is no fault.
func allowForGuess(d *tool.Definition, app *tool.AppSpec) {
	c, set := appset.ClusterOf(&d.Node.Object), d.Node.App.Definition
	if c.Basis == appset.Listed || set == nil {
		return
	}
	if c.Basis != appset.Local && c.Basis != appset.Encrypted {
		app.App.GuessedCluster = appset.Describe(c.Name, set.Name)
	}
	if object.List(sourcesOf(templateOf(&set.Object))...).Contains("{{") || set.Get("spec", "templatePatch").Exists() {
		app.Excuse()
	}
}
