package helm

import (
	"maps"
	"slices"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"

	"github.com/prunelint/prunelint/internal/object"
)

// deployment is the circumstances of one run of the templates.
type deployment struct {
	// number counts from 0, and gives other results by chance.
	number  int
	upgrade bool
	// live is what lookup finds, and apis are served besides the release's own.
	live []object.Object
	apis []string
}

// install is a first render. It runs its templates again under other circumstances,
// as far as they drew on any, to learn how its objects vary.
type install struct {
	*rendering
	parsed parsedChart
	// output and traces are by template. One that failed has no output.
	output  map[string]string
	traces  map[string]*trace
	objects []object.Object
	// readsRevision and readsEvent say what the templates mention of .Release.
	readsRevision, readsEvent bool

	// These belong to the current run.
	pins pins
	live []object.Object
}

// renderAround adds the objects of the templates that do not fail. It asks to be
// called again if one must be taken out of the chart first: one that does not
// parse, or that fails inside another.
func (r *rendering) renderAround(failures *failureLog) (again bool) {
	values := r.renderValues(deployment{})
	in := install{rendering: r, output: map[string]string{}, traces: map[string]*trace{}}
	if !r.Release.TemplateOnly {
		in.readsRevision, in.readsEvent = r.mentions("Revision"), r.mentions("IsInstall", "IsUpgrade")
	}
	r.report(progress{File: "the templates of " + r.Release.Chart, Place: r.chartPlace()})
	err := withEngine(r.root, values, in.funcs(), func(parsed parsedChart) {
		in.parsed = parsed
		wanted := r.wanted()
		for c := range parsed.calls(r.root, values) {
			text, err := in.run(c, in.traces)
			t := in.traces[c.Name]
			if t.mutates {
				r.shared[r.templates[c.Name].path] = true
			}
			if r.noteDenied(t); err != nil {
				if goOn := failures.add(t, err); !goOn || len(t.open) > 1 {
					again = goOn
					return
				}
			} else if wanted[c.Name] {
				in.output[c.Name] = text
			}
			if delete(wanted, c.Name); len(wanted) == 0 { // no template bears on an earlier one
				break
			}
		}
		if r.Release.Goal != nil {
			r.batch = object.Batch{Settings: r.settings(in.try)}
			return
		}
		r.readOutput(in.output)
		in.objects = r.batch.Objects
		r.batch.Alone = in.alone()
		r.batch.Objects = in.deployed()
	})
	return again || err != nil && failures.add(&trace{}, err)
}

// renderValues returns a copy of the values, which templates can change.
func (r *rendering) renderValues(d deployment) common.Values {
	options := common.ReleaseOptions{Name: r.Release.Name, Namespace: r.Release.Namespace, Revision: 1, IsInstall: !d.upgrade, IsUpgrade: d.upgrade}
	if d.upgrade {
		options.Revision++
	}
	caps := capabilities(&r.Release, r.root.Metadata.KubeVersion)
	// The schema is skipped because Helm follows its references over the network.
	values, _ := commonutil.ToRenderValuesWithSchemaValidation(r.root, r.values, options, caps, true) // checked by load
	values["Capabilities"] = &tracedCapabilities{caps, slices.Concat(apiVersions(caps.APIVersions), d.apis)}
	return values
}

func (in *install) funcs() template.FuncMap {
	funcs := in.pins.funcs()
	funcs[enterFunc] = func(name string) bool {
		if tracing.open = append(tracing.open, in.templates[name]); len(tracing.open) > 1 {
			in.shared[in.templates[name].path] = true
			return false
		}
		in.pins.seed(name)
		in.report(in.templates[name].progress())
		return true
	}
	funcs[leaveFunc] = func() string {
		tracing.open = tracing.open[:len(tracing.open)-1]
		return ""
	}
	funcs["lookup"] = func(apiVersion, kind, namespace, name string) map[string]any {
		return in.lookup(in.live, apiVersion, kind, namespace, name)
	}
	return funcs
}

// run runs a template, and adds its trace to traces.
func (in *install) run(c call, traces map[string]*trace) (string, error) {
	tracing = new(trace)
	text, err := in.parsed.run(c)
	traces[c.Name] = tracing
	return text, err
}

// rerun is what came of running templates again.
type rerun struct {
	// changed has the templates that gave other text. One that failed counts as unchanged.
	changed map[string]bool
	objects []object.Object
	traces  map[string]*trace
}

func everyTemplate(string) bool { return true }

func (in *install) again(d deployment, wanted func(template string) bool) rerun {
	r := rerun{changed: map[string]bool{}, traces: map[string]*trace{}}
	in.pins.deployment, in.live = d.number, d.live
	texts := map[string]string{}
	for c := range in.parsed.calls(in.root, in.renderValues(d)) {
		if before, rendered := in.output[c.Name]; rendered && wanted(c.Name) {
			if text, err := in.run(c, r.traces); err == nil && text != before {
				texts[c.Name] = text
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if batch := in.readApart(map[string]string{name: texts[name]}); len(batch.Faults)+len(batch.Gaps) == 0 {
			r.changed[name], r.objects = true, append(r.objects, batch.Objects...)
		}
	}
	return r
}

// slot is the text that renders an object, or several.
type slot struct {
	object.GroupKind
	template string
	line     int
}

func slotOf(o *object.Object) slot { return slot{o.GroupKind, o.Origin.Template, o.Origin.Line} }

// versions indexes the objects of one render.
type versions struct {
	*rendering
	byID map[object.ID][]*object.Object
}

func (r *rendering) index(objects []object.Object) versions {
	v := versions{r, map[object.ID][]*object.Object{}}
	for i := range objects {
		id := r.landed(objects[i].ID)
		v.byID[id] = append(v.byID[id], &objects[i])
	}
	return v
}

// of returns this render's version of an object, or nil.
func (v versions) of(o *object.Object) *object.Object {
	same := v.byID[v.landed(o.ID)]
	if len(same) == 0 {
		return nil
	}
	return same[max(0, slices.IndexFunc(same, func(other *object.Object) bool { return slotOf(other) == slotOf(o) }))]
}
