package fix

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/prunelint/prunelint/fixers"
	"github.com/prunelint/prunelint/internal/check"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
)

// placeInRelease places the fix of an object whose chart cannot be edited: in the
// release's values if one of them makes it, and else in a patch.
func (p *Planner) placeInRelease(f *lint.Result) (fixPlan, error) {
	n := f.Node
	setting := n.SettingFor(f.Fix.Edits)
	if setting != nil && p.objection(f, setting.Nodes) != nil {
		setting = nil
	}
	if setting != nil {
		if plan, ok := p.inValues(f, setting); ok {
			plan.title = "Set " + setting.String() + " in the chart's values"
			return plan, nil
		}
	}
	plan, err := p.placeOn(f, n, f.Fix.Edits...)
	if d := n.App.Definition; err != nil && d != nil && d.GroupKind == kinds.HelmRelease {
		plan, err = p.inPostRenderer(f, d)
	}
	if err != nil && setting != nil {
		err = fmt.Errorf("the chart's value %s makes the change; set it by hand, where the release gets its values", setting)
	}
	return plan, err
}

// inValues writes a setting where the release has its values, if that can be edited.
func (p *Planner) inValues(f *lint.Result, setting *graph.Setting) (fixPlan, bool) {
	n, d := f.Node, f.Node.App.Definition
	inFile := func(file string, at object.Path) (fixPlan, bool) {
		plan := fixPlan{Result: f, target: n, risk: f.Fix.Risk}
		plan.add(inText, object.Place{File: file}, object.Set(at+setting.Path, setting.Value))
		return plan, p.file(file).offLimits == nil && len(p.texts.Open(file).Docs) > 0
	}
	// A dependency's values are in the chart that lists it.
	if dir, file := path.Split(n.Origin.File); (file == "Chart.yaml" || file == "requirements.yaml") && !setting.Given && path.Clean(dir) == n.App.Source {
		if plan, ok := inFile(dir+"values.yaml", ""); ok {
			return plan, true
		}
	}
	files := n.App.ValuesFiles
	switch field := setting.Field; {
	case n.Origin.Kustomization != "":
		return inFile(n.Origin.File, n.Origin.At.Key("valuesInline"))
	case d != nil && field != "" && d.Body.At(field).Str() == "":
		plan, err := p.placeOn(f, d, object.Set(field+setting.Path, setting.Value))
		return plan, err == nil
	case d != nil && field != "":
		// The definition's own text is edited, as what it renders may have variables filled in.
		plan := fixPlan{Result: f, target: d, edits: []object.Edit{{Path: field}}, risk: f.Fix.Risk}
		plan.add(inText, d.Origin.Below(field), setting.Edit)
		return plan, d.Origin.Form == object.Written && len(p.texts.Writers(d, field)) == 0 && p.obstacle(d) == nil
	case len(files) > 0 && !p.configuresOthers(files[len(files)-1], n):
		return inFile(files[len(files)-1], "")
	case n.App.Deployer.Traits().FoldersAreApps && n.Origin.At == object.At("helm"):
		return inFile(n.Origin.File, object.At("helm", "values"))
	}
	return fixPlan{}, false
}

// configuresOthers reports whether a values file is also read for another release than n's.
func (p *Planner) configuresOthers(file string, n *graph.Node) bool {
	return slices.ContainsFunc(p.examined.Graph.Apps, func(app *graph.App) bool {
		return app.Place != n.App.Place && slices.Contains(app.ValuesFiles, file)
	})
}

// inPostRenderer adds one patch to a HelmRelease, for f and for the like findings of its release.
func (p *Planner) inPostRenderer(f *lint.Result, d *graph.Node) (fixPlan, error) {
	if err := p.unpatchable(f); err != nil {
		return fixPlan{}, err
	}
	patches := []fixers.Change{{Target: &f.Node.Object, Edits: f.Fix.Edits}}
	for _, other := range p.chartFindings()[f.Node.Origin.Place] {
		alike := other.Result != f && other.Node.App == f.Node.App && other.Node.GroupKind == f.Node.GroupKind && other.Fix.Risk == f.Fix.Risk && slices.Equal(other.Fix.Edits, f.Fix.Edits)
		if alike && !other.ignored && offersFix(p.examined, other.Result) && other.Node.SettingFor(f.Fix.Edits) == nil && p.unpatchable(other.Result) == nil {
			patches = append(patches, fixers.Change{Target: &other.Node.Object, Edits: other.Fix.Edits})
		}
	}
	entries, err := fixers.PatchEntries(patches)
	if err != nil {
		return fixPlan{}, err
	}
	list := object.At("spec", "postRenderers")
	edits := []object.Edit{object.Append(list, object.Map().With("kustomize", object.Map().With("patches", object.List(entries...))))}
	if count := d.Body.At(list).Len(); count > 0 {
		edits = nil
		for _, entry := range entries {
			edits = append(edits, object.Append(list.Index(count-1).Key("kustomize", "patches"), entry))
		}
	}
	plan, err := p.placeOn(f, d, edits...)
	plan.title = f.Fix.Title + " with a patch under postRenderers"
	return plan, err
}

// unpatchable says why no post-renderer's patch can make a fix, if so.
func (p *Planner) unpatchable(f *lint.Result) error {
	n := f.Node
	switch {
	case n.Origin.InstallOnly || n.Annotation(deployer.HelmHookKey) != "":
		return errors.New("no value of the chart makes the change, and post-renderers do not reach its hooks or crds/; ask for it upstream")
	case n.FreshName || slices.ContainsFunc(n.App.Nodes, func(other *graph.Node) bool {
		return other != n && !other.Origin.InstallOnly && other.GroupKind == n.GroupKind && other.Name == n.Name
	}):
		return fmt.Errorf("no patch can single out %s", n.ID)
	}
	return p.objection(f, []*graph.Node{n})
}

// chartFinding is a finding with a fix, on an object whose chart cannot be edited.
type chartFinding struct {
	*lint.Result
	ignored bool
}

// chartFindings indexes them by the place that names the chart, which clusters may share.
func chartFindings(x *check.State) map[object.Place][]chartFinding {
	index := map[object.Place][]chartFinding{}
	for i, f := range slices.Concat(x.Findings, x.Ignored) {
		if f.Fix != nil && f.Node != nil && f.Node.FromForeignChart() {
			index[f.Node.Origin.Place] = append(index[f.Node.Origin.Place], chartFinding{f, i >= len(x.Findings)})
		}
	}
	return index
}

// objection says why f's edit must not reach some objects of its chart, in any cluster.
func (p *Planner) objection(f *lint.Result, reached []*graph.Node) error {
	for _, other := range p.chartFindings()[f.Node.Origin.Place] {
		why := other.NoFix
		if other.ignored {
			why = string(other.Rule.Name) + " is ignored"
		} else if f.Fix.Safe() {
			why = cmp.Or(why, other.Fix.Risk)
		}
		n := other.Node
		if why != "" && other.Rule == f.Rule && slices.ContainsFunc(reached, func(r *graph.Node) bool { return r.GroupKind == n.GroupKind && r.Name == n.Name }) {
			return fmt.Errorf("the edit to %s would also reach %s in app %s, where %s", n.Origin.File, n.ID, n.App.Name, why)
		}
	}
	return nil
}
