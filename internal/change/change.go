// Package change compares two revisions of a repository, and works out what
// their deployers do to get from one to the other.
//
// The base is what is deployed, so its markers decide, and every deletion is
// followed through its graph. Every Place in a result is in the new revision,
// unless nothing is left there but to name a deleted file.
package change

import (
	"github.com/prunelint/prunelint/internal/deletion"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/memo"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/selector"
)

// AllowTrailer is the key of the commit trailer that accepts a deletion.
const AllowTrailer = "Prunelint-Allow"

// Revision is one side of a comparison.
type Revision struct {
	Graph *graph.Graph
	repo.Tree
}

// Options are what is known about a change beside its two revisions.
type Options struct {
	// Allow selects the deletions that are meant, and with them all that they cause.
	Allow []selector.Selector
	// Submodules are the submodules that differ, whose content cannot be compared.
	Submodules []string
}

// Change is what happens when the new revision is deployed over the base.
type Change struct {
	Losses    []Loss
	Strands   []Strand
	Conflicts []Conflict
	Rekeys    []Rekey
	// EmptyStarts lose their data without deleting it.
	EmptyStarts []EmptyStart
	// Harmless objects are deleted and known to hold no data. Unknown ones are
	// deleted, and what goes with them is not known. Unmanaged ones stay with no
	// app to manage them. Accepted ones are deleted by leave of Options.Allow.
	Harmless, Unknown, Unmanaged, Accepted []Entry
	// Gaps are what could not be compared.
	Gaps []Gap
	// Uninstalled are the Helm releases of the base that go without leave.
	Uninstalled []*graph.App
	// Untouched are objects that seem new although the change does not bring
	// them: their files were dropped from every app and left in the repository,
	// or the base could not render them.
	Untouched map[*graph.Node]bool
}

// Gap is something in a cluster that could not be compared.
type Gap struct {
	object.Gap
	Cluster string
	// Told is set if a Loss at the same place says as much.
	Told bool
}

// Certainty says how sure an outcome is. Lower is surer.
type Certainty uint8

const (
	// Certain outcomes follow from what the repository says.
	Certain Certainty = iota
	// Race means that the outcome depends on which controller acts first.
	Race
	// Assumed means that it rests on a guess about how the files are deployed.
	Assumed
	// Possible means that it takes a person's command, or that the files may
	// not be deployed at all.
	Possible
)

// Likelihood is a Certainty with its grounds.
type Likelihood struct {
	Certainty Certainty
	// Basis is a sentence that says what the outcome rests on. It may be empty.
	Basis string
}

// or returns the less sure of two likelihoods.
func (o Likelihood) or(other Likelihood) Likelihood {
	if other.Certainty > o.Certainty || o == (Likelihood{}) {
		return other
	}
	return o
}

// Step is one object in a chain of causes.
type Step struct {
	Node  *graph.Node
	Place object.Place
	// Text is a clause about the object, which it names.
	Text string
}

// Cause is why the change deletes an object.
type Cause struct {
	Likelihood
	// Edit is what the change does that starts it, and End is the object's deletion.
	Edit, End Step
	// Chain leads from the one to the other, and holds neither.
	Chain []Step
}

// Loss is a deleted CRD, or a deleted object that holds data or takes objects
// with it that could not be rendered.
type Loss struct {
	// Node is the object in the base. App stands in its place for an app that has no definition of its own.
	Node *graph.Node
	App  *graph.App
	Cause
	// Data names what is lost, in a phrase such as "its volume". It is empty if
	// Node stays, and the edit alone deletes from its app.
	Data string
	// Reason is a clause that says what finally deletes it, and may be empty.
	Reason string
	// Returns is set when the new revision creates the object again.
	Returns bool
	// Takes are the declared objects that go with a CRD.
	Takes []Step
	// Also are the last steps of its other causes, each of which is enough.
	Also []Step
	Toll Toll
	Remedy
}

// Remedy is what can be done about a deletion.
type Remedy struct {
	// Protections are all needed to make the change without the harm.
	Protections []Protection
	// Own is a sentence on the kind's own protection, if it has one. That is enough
	// without the Protections.
	Own string
	// Caveat is a sentence on what else it takes, if anything.
	Caveat string
	// Instead, if set, is enough in place of the one Protection.
	Instead *Protection
	// Selector accepts this deletion, and EditSelector all that follows from the edit
	// behind it, which Edited words.
	Selector, EditSelector, Edited string
}

// Strand is an object that needs something which the change removes.
type Strand struct {
	// Node is the object, in the new revision unless it Hangs or is Abandoned,
	// and Path its field that names what it needs.
	Node *graph.Node
	Path object.Path
	Via  deletion.Link
	// Cause is why that is deleted.
	Cause
	// Hangs is set when the change deletes the object too, and that cannot finish.
	Hangs bool
	// Abandoned is set when the object leaves Git too, but is not deleted.
	Abandoned bool
	// Protect is an imperative that makes what is needed wait for the object, if its kind has a way.
	Protect string
	// Others are the objects of its app that are in the same plight.
	Others []*graph.Node
}

// Conflict is an update that the API server refuses.
type Conflict struct {
	// Node is the object in the new revision.
	Node *graph.Node
	Refusal
	Likelihood
	// HoldsData is set when replacing the object would lose data.
	HoldsData bool
}

// Entry is an object of the base in one of a Change's lists.
type Entry struct {
	Node *graph.Node
	// Reason is a clause, and may be empty.
	Reason string
	// Effect is set if deleting the object does harm although it holds no data.
	Effect Harm
}

// comparison is the state of one Compare.
type comparison struct {
	Change
	*pairing
	options Options
	// triggers are in the order of the base's apps and objects.
	triggers []*trigger
	// unsure are the apps of the base whose two renders cannot be compared.
	unsure map[*graph.App]bool
	// spared are the objects that leave their app and that it does not delete.
	spared []Entry
	fates  map[*graph.Node]*fate
	// unreadable are the new revision's files that have a gap or a fault.
	unreadable map[string]bool

	// Those that follow are filled in when they are first needed.
	edited    memo.Map[*graph.App, editedFiles]
	namesakes map[namesake][]*graph.Node
	reach     map[placedID][]*trigger
	replays   memo.Map[string, map[placedID]*fate]
}

// Compare works out what deploying after over before does.
func Compare(before, after Revision, options Options) Change {
	c := &comparison{
		pairing:    pair(before.Graph, after.Graph, newFiles(before, after)),
		options:    options,
		unsure:     map[*graph.App]bool{},
		fates:      map[*graph.Node]*fate{},
		unreadable: unreadableFiles(after.Graph),
	}
	for _, app := range c.before.Apps {
		if now := c.successor[app]; now != nil {
			c.compareApp(app, now)
		} else if t := c.unpinnedBundle(app); t != nil {
			c.triggers = append(c.triggers, t)
		} else {
			c.removeApp(app)
		}
	}
	c.pruneLingering(after.Graph.Redefine)
	c.compareObjects()
	c.follow()
	c.findRekeys()
	for _, app := range c.before.Apps {
		if now := c.successor[app]; now != nil && c.uninstall(app, now) == nil && !c.changesCluster(app, now) {
			c.pruneUnseen(app, now)
		}
	}
	c.noteGaps()
	c.noteUnreadValues()
	c.noteDoubtfulMarkers()
	c.Untouched = c.untouched()
	return c.Change
}
