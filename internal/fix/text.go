package fix

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/prunelint/prunelint/fixers"
	"github.com/prunelint/prunelint/internal/check"
	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/locate"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/quote"
	"github.com/prunelint/prunelint/internal/render"
	"github.com/prunelint/prunelint/internal/repo"
)

// Loader is how edits are proved.
type Loader struct {
	// Check loads an input whole, as an edit can reach apps that no named path leads to.
	Check func(context.Context, check.Input) (*check.State, error)
	// Renderer builds the kustomizations that patches are added to.
	Renderer func(repo.Tree) *render.Tree
}

// Text works out the safe fixes for an input, and the others too if unsafe is set.
// It returns the files that change, by name, and writes nothing.
func Text(ctx context.Context, loader Loader, in check.Input, unsafe bool) (files []quote.FileChange, _ Outcome, _ error) {
	m, err := run(ctx, &textDraft{loader: loader, in: in, files: map[string]quote.FileChange{}}, unsafe)
	if err != nil {
		return nil, Outcome{}, err
	}
	for _, name := range slices.Sorted(maps.Keys(m.draft.files)) {
		if change := m.draft.files[name]; !bytes.Equal(change.Old, change.New) {
			files = append(files, change)
		}
	}
	return files, Outcome{m.now.State, m.passes, m.refusal}, nil
}

// textDraft is an input with some of its text edited in memory.
type textDraft struct {
	loader  Loader
	in      check.Input
	files   map[string]quote.FileChange
	planner *Planner
}

func (d *textDraft) examine(ctx context.Context) (*check.State, error) {
	x, err := d.loader.Check(ctx, d.in)
	if err != nil {
		return nil, err
	}
	d.planner = NewPlanner(x)
	return x, nil
}

func (d *textDraft) plan(f *lint.Result) fixPlan { return d.planner.plan(f) }

func (d *textDraft) edit(ctx context.Context, plans []fixPlan) *textDraft {
	next := &textDraft{loader: d.loader, in: d.in, files: maps.Clone(d.files)}
	renderer := sync.OnceValue(func() *render.Tree { return d.loader.Renderer(d.in.Tree) })
	addPatches := func(data []byte, changes ...fixers.Change) ([]byte, []error) {
		aim := renderer().Aim(ctx, changes[0].Place.File, data, collect.Map(changes, func(c fixers.Change) *object.Object { return c.Target }))
		if cmp.Or(aim.Refused...) != nil { // a draft with a refusal is dropped whole
			return data, aim.Refused
		}
		for i := range changes {
			changes[i].Target = &aim.Targets[i]
		}
		return fixers.Patches(data, aim.Listed, changes...)
	}
	edited := map[string][]byte{}
	fileOf := func(t task) string { return d.planner.texts.FollowLinks(t.place).File }
	for _, tasks := range collect.GroupBy(tasksOf(plans), fileOf) {
		file := fileOf(tasks[0])
		data, err := d.planner.texts.Read(file)
		if err != nil {
			for _, t := range tasks {
				t.refuse(err)
			}
			continue
		}
		change, known := next.files[file]
		if !known {
			change = quote.FileChange{Name: file, Old: data}
		}
		change.New = editFile(data, tasks, addPatches)
		next.files[file], edited[file] = change, change.New
	}
	if d.in.Stream != nil {
		next.in.Stream = edited[locate.StreamName]
	} else {
		next.in.Tree = d.in.Tree.With(edited)
	}
	return next
}

// task is one step of a plan.
type task struct {
	step
	plan *fixPlan
}

func tasksOf(plans []fixPlan) (tasks []task) {
	for i := range plans {
		for _, s := range plans[i].steps {
			tasks = append(tasks, task{s, &plans[i]})
		}
	}
	return tasks
}

// refuse gives the task's plan a refusal, unless it has one or err is nil.
func (t task) refuse(err error) { t.plan.refusal = cmp.Or(t.plan.refusal, err) }

func (t task) change() fixers.Change {
	return fixers.Change{Place: t.place, Edits: t.edits, Target: &t.plan.target.Object}
}

// fixer makes changes to a file's text by one method.
type fixer func(data []byte, changes ...fixers.Change) (out []byte, refused []error)

// editFile carries out the tasks in one file, and refuses those that fail.
func editFile(data []byte, tasks []task, addPatches fixer) []byte {
	byMethod := [...]fixer{inText: fixers.Text, inTemplate: fixers.Template, asPatch: addPatches}
	// Templates are edited from the bottom up, so that line numbers hold.
	slices.SortStableFunc(tasks, func(a, b task) int {
		return cmp.Or(cmp.Compare(a.method, b.method), cmp.Compare(b.place.Line, a.place.Line))
	})
	for _, alike := range collect.GroupBy(tasks, func(t task) method { return t.method }) {
		var refused []error
		data, refused = byMethod[alike[0].method](data, collect.Map(alike, task.change)...)
		for i, err := range refused {
			alike[i].refuse(err)
		}
	}
	return data
}
