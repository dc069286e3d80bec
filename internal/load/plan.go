package load

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/load/postbuild"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/kustomize"
)

// plan is an app, and how to render it.
type plan struct {
	app    *graph.App
	volume *volume
	jobs   []job
	// namespace is where objects that name none land.
	namespace string
	// metadata overwrites the labels and annotations of every object.
	metadata  object.Value
	variables *postbuild.Variables
	// lastWins is set when an object replaces the same one of an earlier job.
	lastWins bool
	// also are files that the app claims besides its jobs' entries.
	also []string
	// files caches inputs.
	files    []string
	rendered bool
}

func (l *loader) newPlan(app graph.App) *plan { return &plan{app: &app, volume: l.repo} }

func (p *plan) gap(place object.Place, format string, args ...any) {
	p.app.Add(object.Batch{Gaps: []object.Gap{{Reason: fmt.Sprintf(format, args...), Place: place}}})
}

func (p *plan) fault(place object.Place, remedy, format string, args ...any) {
	p.app.Add(object.Batch{Faults: []object.Fault{{Kind: object.RenderFailed, Message: fmt.Sprintf(format, args...), Remedy: remedy, Place: place}}})
}

// claims returns the files by which the units that the app deploys are known.
func (p *plan) claims() []string {
	claims := slices.Clone(p.also)
	if p.volume.copies != nil {
		// In the repository, the parts of an artifact need not name one another.
		return append(claims, p.inputs()...)
	}
	for _, j := range p.jobs {
		files, kustomizations, charts := j.entries()
		claims = append(claims, files...)
		for _, dir := range kustomizations {
			claims = append(claims, p.volume.kustomizationIn(dir)...)
		}
		for _, chart := range charts {
			claims = append(claims, path.Join(chart, chartFile))
		}
	}
	return claims
}

// inputs returns the files that the app may read.
func (p *plan) inputs() []string {
	if p.files == nil {
		p.files = slices.Clone(p.app.Files)
		for _, j := range p.jobs {
			p.volume.inputs(j, func(file string) { p.files = append(p.files, file) })
		}
	}
	return p.files
}

// marksOfPlan unites the marks of what the app may read.
func (l *loader) marksOfPlan(p *plan) (m marks) {
	for _, file := range p.inputs() {
		m |= l.marks[file]
	}
	return m
}

// addFolder deploys dir as a kustomization, or else the plain files below it.
func (p *plan) addFolder(dir string, wanted func(file string) bool) {
	if _, ok := kustomize.FileIn(p.volume.FS, dir); ok {
		p.jobs = append(p.jobs, build{kustomize.Request{Dir: dir}})
		return
	}
	files := slices.DeleteFunc(slices.Clone(p.volume.Under(dir)), func(file string) bool { return !mayBeManifest(file) || !wanted(file) })
	p.jobs = append(p.jobs, plainFiles{files: files})
}

// render renders the plans that are not rendered yet.
func (l *loader) render(plans []*plan) {
	plans = slices.DeleteFunc(slices.Clone(plans), func(p *plan) bool { return p.rendered })
	l.advance(0, len(plans))
	l.pool.each(len(plans), func(i int) {
		if l.ctx.Err() == nil {
			l.renderOne(plans[i])
		}
		l.advance(1, 0)
	})
}

func (l *loader) renderOne(p *plan) {
	p.rendered = true
	app := p.app
	for _, j := range p.jobs {
		batch := p.adjust(p.volume.restore(j.run(l.ctx, p.volume)))
		switch j.(type) {
		case plainFiles, looseFile: // checked as they were read
		default:
			batch = checked(batch)
		}
		if app.Variables {
			batch = withoutVariableFaults(batch)
		}
		earlier := len(app.Nodes)
		app.Add(batch)
		for _, n := range app.Nodes[earlier:] {
			n.Namespace = cmp.Or(n.Namespace, p.namespace)
		}
		if p.lastWins && earlier > 0 {
			app.Nodes = supersede(app.Nodes[:earlier], app.Nodes[earlier:])
		}
	}
	slices.Sort(app.Files)
	app.Files = slices.Compact(app.Files)
}

// adjust does what the deployer does between rendering and applying.
func (p *plan) adjust(batch object.Batch) object.Batch {
	if p.variables == nil && !p.metadata.Exists() {
		return batch
	}
	batch.Objects = slices.Clone(batch.Objects)
	for i, o := range batch.Objects {
		if p.metadata.Exists() && !o.Origin.InstallOnly {
			o.Body = o.Body.With("metadata", o.Get("metadata").Merge(p.metadata))
		}
		if p.variables != nil {
			var err error
			if o, err = p.variables.Apply(o); err != nil {
				p.gap(o.Origin.Place, "%s is checked without substitution: %v.", o.ID, err)
			}
		}
		batch.Objects[i] = o
	}
	return batch
}

// supersede joins two lists of nodes, without the earlier that come again later.
func supersede(earlier, later []*graph.Node) []*graph.Node {
	again := map[object.ID]bool{}
	for _, n := range later {
		again[n.ID] = !n.FreshName
	}
	return append(slices.DeleteFunc(slices.Clone(earlier), func(n *graph.Node) bool { return again[n.ID] }), later...)
}

// chartDeployer returns the deployer of a chart that no app claims, given the
// user's choice. Flux and Juju hand a chart to Helm.
func chartDeployer(name deployer.Name) deployer.Deployer {
	switch d := deployer.Default(name); d.(type) {
	case deployer.Unknown, deployer.Flux, deployer.Juju:
		return deployer.Helm{}
	default:
		return d
	}
}

// mayFillVariables reports whether a step that the repository does not show,
// such as envsubst or a postBuild, may stand between the files and the deployer.
func mayFillVariables(d deployer.Deployer) bool {
	switch d.(type) {
	case deployer.Unknown, deployer.Kubectl, deployer.Flux:
		return true
	default:
		return false
	}
}

// pick returns a map of those entries of v that have one of the keys.
func pick(v object.Value, keys ...string) object.Value {
	var entries []object.Entry
	for key, value := range v.Entries() {
		if slices.Contains(keys, key) && value.Exists() && value.Size() > 0 {
			entries = append(entries, object.Entry{Key: key, Value: value})
		}
	}
	return object.Map(entries...)
}
