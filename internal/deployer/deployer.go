// Package deployer knows what each deployer does to an object: when it deletes
// it, which marker stops that, and what its hooks mean.
package deployer

import "github.com/prunelint/prunelint/internal/object"

// Name is a deployer as flags, config and reports spell it.
type Name string

// Event is an occasion on which a deployer deletes.
type Event uint8

const (
	// Prune is the sync after an object leaves Git.
	Prune Event = iota
	// Teardown is the deletion of the app itself.
	Teardown
)

// Fate is what a deployer's own delete call does to an object. A cascade from
// a Namespace, CRD or owner is the graph's business.
type Fate uint8

const (
	// Deleted means that the event deletes the object.
	Deleted Fate = iota
	// DeletedOnCommand means that it does so only if a person also asks for it.
	DeletedOnCommand
	// Spared means that the deployer, as the app sets it up, leaves it alone.
	Spared
	// Kept means that a marker on the object stops the deletion.
	Kept
)

// Verdict is a Fate with its cause.
type Verdict struct {
	Fate Fate
	// Reason is a clause such as "helm uninstall deletes it".
	Reason string
}

// Stage places an object in a deployer's order of deletion. Lower goes first.
type Stage struct {
	// Wave is finished, finalizers included, before the next one starts.
	Wave int
	// Rank orders the delete calls within a wave, with no wait between them.
	Rank int
}

// Deployer is one deployer with the switches of one app.
type Deployer interface {
	Name() Name
	Judge(o *object.Object, e Event) Verdict
	Stage(o *object.Object, e Event) Stage
}

// Marker is a team's own keep marker: an annotation or a label with its value.
type Marker struct {
	Annotation, Label, Value string
}
