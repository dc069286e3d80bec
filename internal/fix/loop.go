// Package fix plans fixes, applies them in memory, and proves them by a fresh load.
package fix

import (
	"context"
	"fmt"
	"slices"

	"github.com/prunelint/prunelint/internal/check"
	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
)

// draft is an input that can be edited without touching the original.
type draft[D any] interface {
	// examine is called before the other methods.
	examine(ctx context.Context) (*check.State, error)
	plan(f *lint.Result) fixPlan
	// edit returns the edited draft, and sets the refusal of each plan that fails.
	edit(ctx context.Context, plans []fixPlan) D
}

// findingKey names a rule's findings on one object in every draft. Positions
// serve, since a fix that adds or drops an app or an object is refused.
type findingKey struct {
	rule *lint.Rule
	node nodeKey
}

type nodeKey struct{ app, node int }

// indexed is an examined draft, indexed for comparison with another.
type indexed struct {
	*check.State
	keys map[*graph.Node]nodeKey
	// flagged counts the warnings and errors.
	flagged map[findingKey]int
}

func index(x *check.State) indexed {
	s := indexed{x, map[*graph.Node]nodeKey{}, map[findingKey]int{}}
	for i, app := range x.Graph.Apps {
		for j, n := range app.Nodes {
			s.keys[n] = nodeKey{i, j}
		}
	}
	for _, f := range x.Findings {
		if _, inGraph := s.keys[f.Node]; inGraph && f.Severity > lint.Note {
			s.flagged[s.key(f)]++
		}
	}
	return s
}

func (s indexed) key(f *lint.Result) findingKey { return findingKey{f.Rule, s.keys[f.Node]} }

// fixable reports whether fix may act on a finding at all.
func (s indexed) fixable(f *lint.Result) bool {
	return s.flagged[s.key(f)] > 0 && offersFix(s.State, f)
}

// loop applies fixes in passes until none is left to apply. It ends, because
// each pass refuses a fix or makes one, and none is made more than maxRounds times.
type loop[D draft[D]] struct {
	unsafe  bool
	refused map[findingKey]string
	// halvings counts the times that suspects were halved.
	halvings int
	progress[D]
}

// progress is what a loop has done, and would undo to start again.
type progress[D any] struct {
	draft      D
	now        indexed
	passes     []pass
	rounds     map[findingKey]int
	introduced []introducedFinding
}

const maxRounds = 3

// maxHalvings bounds the search for harmful fixes, as each step loads the input again.
const maxHalvings = 100

// Outcome is what fixing came to.
type Outcome struct {
	// Final is the state after the last of Passes.
	Final  *check.State
	Passes []pass
	// Refusal says why the fix of a finding in Final was tried and not made, if so.
	Refusal func(*lint.Result) string
}

// pass is the findings that one set of edits cleared, with the state before it.
type pass struct {
	Before  *check.State
	Cleared []*lint.Result
}

// introducedFinding is a finding that some fixes added, and that a later pass must clear.
type introducedFinding struct {
	finding findingKey
	causes  []findingKey
	reason  string
}

func run[D draft[D]](ctx context.Context, start D, unsafe bool) (*loop[D], error) {
	x, err := start.examine(ctx)
	if err != nil {
		return nil, err
	}
	first := index(x)
	m := &loop[D]{unsafe: unsafe, refused: map[findingKey]string{}}
	for again := true; again; again = m.refuseUncured() {
		m.progress = progress[D]{draft: start, now: first, rounds: map[findingKey]int{}}
		for plans := m.choose(); len(plans) > 0; plans = m.choose() {
			if err := m.try(ctx, plans); err != nil {
				return nil, err
			}
		}
	}
	return m, nil
}

// refusal returns why the fix of a finding in the final state was not made.
func (m *loop[D]) refusal(f *lint.Result) string { return m.refused[m.now.key(f)] }

// choose returns the fixes of the next pass: at most one for each document,
// since an edit can move what another's path leads to.
func (m *loop[D]) choose() (plans []fixPlan) {
	taken := map[subject]bool{}
	for _, f := range m.now.Findings {
		if !m.now.fixable(f) || m.refusal(f) != "" {
			continue
		}
		p := m.draft.plan(f)
		if p.refusal != nil || p.risk != "" && !m.unsafe {
			continue
		}
		if m.rounds[m.now.key(f)] == maxRounds {
			m.refused[m.now.key(f)] = "the finding came back each time that it was fixed"
			continue
		}
		subjects := p.subjects()
		if !slices.ContainsFunc(subjects, func(s subject) bool { return taken[s] }) {
			for _, s := range subjects {
				taken[s] = true
			}
			plans = append(plans, p)
		}
	}
	return plans
}

// subject is what one pass edits only once: a document, or an object in the
// build of the kustomization that patches it.
type subject struct {
	place   object.Place
	patcher string
	// id tells apart the objects of a chart or a remote base, which may share a place.
	id object.ID
}

func (p fixPlan) subjects() (subjects []subject) {
	for _, s := range p.steps {
		if s.method == asPatch {
			patched := subject{place: p.target.Origin.Place, patcher: s.place.File}
			if p.target.Origin.Template != "" || p.target.Origin.Pinned {
				patched.id = p.target.ID
			}
			subjects = append(subjects, patched)
		}
	}
	if len(subjects) > 0 && len(subjects) == len(p.steps) {
		return subjects
	}
	for _, place := range p.places() {
		subjects = append(subjects, subject{place: place})
	}
	return subjects
}

// places returns the documents whose objects the plan may change.
func (p fixPlan) places() []object.Place {
	places := slices.Compact([]object.Place{p.Node.Origin.Place, p.target.Origin.Place})
	for _, s := range p.steps {
		if s.method == inText && !slices.Contains(places, s.place) {
			places = append(places, s.place)
		}
	}
	return places
}

// try makes some of the fixes or refuses some. Where it is unclear which one
// does harm, it goes on with half of the suspects.
func (m *loop[D]) try(ctx context.Context, plans []fixPlan) error {
	next := m.draft.edit(ctx, plans)
	refusals := len(m.refused)
	for _, p := range plans {
		if p.refusal != nil {
			m.refused[m.now.key(p.Result)] = p.refusal.Error()
		}
	}
	if len(m.refused) > refusals {
		return nil
	}
	x, err := next.examine(ctx)
	if err != nil {
		return err
	}
	after := index(x)
	problems := verify(m.now, after, plans)
	postponed := map[*lint.Result]bool{}
	for _, p := range problems {
		switch {
		case p.curable != nil:
		case len(p.suspects) == 1:
			m.refused[m.now.key(plans[p.suspects[0]].Result)] = p.reason
		case m.halvings == maxHalvings:
			reason := fmt.Sprintf("it is one of %d fixes of which some do harm (%s), and the limit of %d tries to tell which is spent", len(p.suspects), p.reason, maxHalvings)
			for _, i := range p.suspects {
				m.refused[m.now.key(plans[i].Result)] = reason
			}
		default:
			for _, i := range p.suspects[len(p.suspects)/2:] {
				postponed[plans[i].Result] = true
			}
		}
	}
	if len(m.refused) > refusals {
		return nil
	}
	if len(postponed) == 0 {
		m.accept(next, after, plans, problems)
		return nil
	}
	m.halvings++
	return m.try(ctx, slices.DeleteFunc(plans, func(p fixPlan) bool { return postponed[p.Result] }))
}

func (m *loop[D]) accept(next D, after indexed, plans []fixPlan, curable []problem) {
	made := map[*lint.Result]bool{}
	for _, p := range plans {
		m.rounds[m.now.key(p.Result)]++
		made[p.Result] = true
	}
	for _, p := range curable {
		causes := collect.Map(p.suspects, func(i int) findingKey { return m.now.key(plans[i].Result) })
		m.introduced = append(m.introduced, introducedFinding{after.key(p.curable), causes, p.reason})
	}
	done := pass{Before: m.now.State}
	for _, f := range m.now.Findings {
		// A rule may have several findings on one object, each with its own fix.
		if left := after.flagged[m.now.key(f)]; m.now.fixable(f) && (left == 0 || made[f] && left < m.now.flagged[m.now.key(f)]) {
			done.Cleared = append(done.Cleared, f)
		}
	}
	m.draft, m.now, m.passes = next, after, append(m.passes, done)
}

// refuseUncured refuses the fixes that added a finding which is still there,
// and reports whether there were any.
func (m *loop[D]) refuseUncured() bool {
	refusals := len(m.refused)
	for _, d := range m.introduced {
		if m.now.flagged[d.finding] > 0 {
			for _, cause := range d.causes {
				m.refused[cause] = d.reason
			}
		}
	}
	return len(m.refused) > refusals
}
