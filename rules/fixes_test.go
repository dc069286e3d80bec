package rules_test

import (
	"bytes"
	"maps"
	"slices"
	"testing"

	"github.com/prunelint/prunelint/internal/config"
	"github.com/prunelint/prunelint/internal/engine"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
)

// fix returns the repository after a fix run.
func (in files) fix(t *testing.T, unsafe bool) files {
	t.Helper()
	e, input := in.open(t)
	fixed, err := e.Fix(t.Context(), input, unsafe)
	if err != nil {
		t.Fatal(err)
	}
	out := maps.Clone(in)
	for _, change := range fixed.Files {
		out[change.Name] = change.New
	}
	return out
}

// checkFixes proves that each fix on offer clears its finding, leaves no new
// one, and is all that there is to do. Want holds files as all fixes leave them.
func checkFixes(t *testing.T, in, want files) {
	t.Helper()
	unfixable := map[lint.RuleName]int{}
	for _, x := range in.expectations() {
		if x.fix == "" && !x.note {
			unfixable[x.rule]++
		}
	}
	for _, f := range in.fix(t, false).run(t).Findings {
		if expectationOf(f).fix == "safe" {
			t.Errorf("a safe fix is left: %s", f.Message)
		}
	}
	out := in.fix(t, true)
	for _, f := range out.run(t).Findings {
		if f.Severity > lint.Note {
			if unfixable[f.Rule]--; f.Fix != nil || unfixable[f.Rule] < 0 {
				t.Errorf("left after all fixes: %s: %s", f.Rule, f.Message)
			}
		}
	}
	if !maps.EqualFunc(out, out.fix(t, true), bytes.Equal) {
		t.Error("a second run changes more")
	}
	for name, text := range want {
		if got := wantComment.ReplaceAll(out[name], nil); !bytes.Equal(got, text) {
			t.Errorf("%s is fixed as:\n%s", name, got)
		}
	}
	checkFunctionFixes(t, in, out)
}

// objects returns the objects of a repository that is only plain manifests.
func (in files) objects(t *testing.T) (objects []object.Object, plain bool) {
	t.Helper()
	e, input := in.open(t)
	g, err := e.Load(t.Context(), input)
	if err != nil {
		t.Fatal(err)
	}
	apps := slices.DeleteFunc(slices.Clone(g.Apps), func(app *graph.App) bool { return app.Release != nil && app.Release.Remote })
	if len(apps) != 1 || apps[0].DiscoveredBy != graph.Loose || apps[0].Partial {
		return nil, false
	}
	for n := range g.Nodes() {
		objects = append(objects, n.Object)
	}
	return objects, true
}

// checkFunctionFixes proves that the function would give the objects that fixing
// the text gave. The function sees one app, so other cases cannot be compared.
func checkFunctionFixes(t *testing.T, in, out files) {
	t.Helper()
	before, plain := in.objects(t)
	if !plain {
		return
	}
	after, _ := out.objects(t)
	e, _ := in.open(t)
	transformed, err := engine.Transform(t.Context(), slices.Clone(before), config.Function{Config: e.Config, Fix: true, Unsafe: true}, e.Rules)
	if err != nil {
		t.Fatal(err)
	}
	for i, o := range before {
		if got, err := o.Body.Apply(transformed.Edits[i]...); err != nil || !got.Equal(after[i].Body) {
			t.Errorf("the fixes disagree (%v):\nfunction %s\ntext     %s", err, got, after[i].Body)
		}
	}
}

// offersFix reports whether a case expects a fix of the rule.
func (in files) offersFix(rule lint.RuleName) bool {
	return slices.ContainsFunc(in.expectations(), func(x expectation) bool { return x.rule == rule && x.fix != "" })
}
