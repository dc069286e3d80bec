package tool

import (
	"context"
	"slices"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/memo"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render"
	"github.com/prunelint/prunelint/internal/render/helm"
)

// offerSettings lets the app say which values of its charts change its objects.
func (a *AppSpec) offerSettings(ctx context.Context) {
	if !slices.ContainsFunc(a.App.Nodes, (*graph.Node).FromForeignChart) {
		return
	}
	type question struct {
		object.GroupKind
		object.Edit
	}
	var answers memo.Map[question, map[*graph.Node]*graph.Setting]
	ctx = context.WithoutCancel(ctx) // it is asked once loading has ended
	a.App.Setting = func(n *graph.Node, edit object.Edit) *graph.Setting {
		return answers.Get(question{n.GroupKind, edit}, func() map[*graph.Node]*graph.Setting { return a.settings(ctx, n.GroupKind, edit) })[n]
	}
}

// settings returns the values that make an edit to the app's objects of one kind.
// Each release is searched once, and a fresh render proves each value that it suggests.
func (a *AppSpec) settings(ctx context.Context, kind object.GroupKind, edit object.Edit) map[*graph.Node]*graph.Setting {
	found := map[*graph.Node]*graph.Setting{}
	left := slices.DeleteFunc(slices.Clone(a.App.Nodes), func(n *graph.Node) bool {
		return n.GroupKind != kind || !n.FromForeignChart() || n.Origin.InstallOnly || n.Body.At(edit.Path).Equal(edit.Value)
	})
	for len(left) > 0 {
		release, build, before := a.releaseOf(ctx, left[0])
		asking := release
		asking.Goal = &helm.Goal{Kind: kind, Edit: edit}
		for _, n := range madeOf(before.Objects, left) {
			asking.Goal.Targets = append(asking.Goal.Targets, helm.Target{Template: n.Origin.Template, Name: n.Name})
		}
		left = slices.DeleteFunc(left[1:], func(n *graph.Node) bool { return isMadeOf(before.Objects, n) })
		if build.Tree == nil {
			continue
		}
		for _, value := range asking.Render(ctx, build.Tree).Settings {
			layer, _ := object.Map().Apply(value) // it only adds maps
			trial := release
			trial.Values = append(slices.Clip(release.Values), layer)
			setting := &graph.Setting{
				Edit: value, Field: build.ValuesField, Nodes: madeOf(asking.Goal.Gains(before, trial.Render(ctx, build.Tree)), a.App.Nodes),
				Given: slices.ContainsFunc(release.Values, func(v object.Value) bool { return v.At(value.Path).Exists() }),
			}
			for _, n := range setting.Nodes {
				found[n] = setting
			}
		}
	}
	return found
}

// releaseOf returns the release that renders n, with its build and its render. The build is empty if there is none.
func (a *AppSpec) releaseOf(ctx context.Context, n *graph.Node) (render.Chart, Build, object.Batch) {
	for _, b := range a.Builds {
		release, ok := b.Step.(render.Chart)
		if !ok && b.Tree.IsWorkTree() && n.Origin.Kustomization == n.Origin.File {
			release, b.Tree, ok = b.Tree.ChartAt(ctx, n.Origin.Place, n.Namespace)
		}
		if !ok {
			continue
		}
		if batch := release.Render(ctx, b.Tree); isMadeOf(batch.Objects, n) {
			return release, b, batch
		}
	}
	return render.Chart{}, Build{}, object.Batch{}
}

// isMadeOf reports whether n is what the deployer makes of one of a chart's objects.
func isMadeOf(objects []object.Object, n *graph.Node) bool {
	return slices.ContainsFunc(objects, func(o object.Object) bool {
		return o.Origin.Template == n.Origin.Template && o.GroupKind == n.GroupKind && o.Name == n.Name && (o.Namespace == "" || o.Namespace == n.Namespace)
	})
}

func madeOf(objects []object.Object, nodes []*graph.Node) []*graph.Node {
	return collect.Filter(nodes, func(n *graph.Node) bool { return isMadeOf(objects, n) })
}
