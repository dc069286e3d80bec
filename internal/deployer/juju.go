package deployer

import (
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// Juju is an application in a Juju model. It has no prune event.
type Juju struct{}

var jujuKeep = dialect{
	entry: entry{label, "juju-resource-lifecycle", "persistent"}, reader: "Juju",
	aliases: []string{"juju.io/persistent"},
	holds:   func(value string) bool { return value == "model" },
}

// jujuReadsLabel reports whether Juju looks for its marker on this kind.
func jujuReadsLabel(o *object.Object) bool {
	return o.GroupKind == kinds.CRD || kinds.Custom(o.GroupKind)
}

// Name implements Deployer.
func (Juju) Name() Name { return "juju" }

// Traits implements Deployer.
func (Juju) Traits() Traits { return Traits{LeavesChartsToHelm: true} }

// Judge implements Deployer.
func (Juju) Judge(o *object.Object, e Event) Verdict {
	if e == Prune {
		return spared("Juju deletes only when an application or a model is removed")
	}
	if marker, ok := jujuKeep.find(metadataOf(o)); ok && jujuReadsLabel(o) {
		return kept(marker.String())
	}
	return deleted("removing the application or its model deletes it")
}

// Stage implements Deployer: Juju waits for custom resources and then for CRDs.
func (Juju) Stage(o *object.Object, _ Event) Stage { return customFirst(o) }

// Sync implements Deployer.
func (Juju) Sync(*object.Object) Sync {
	return Sync{Restore: Restore{RestoredByHand, "a refresh of the charm may create it again"}}
}

// Keep implements Deployer.
func (Juju) Keep(o *object.Object) Keeping {
	k := jujuKeep.keeping(o)
	if jujuReadsLabel(o) {
		return k
	}
	k.Marker = ""
	return jujuKeep.unread(o, k, "Juju reads its keep label only on CRDs and custom resources", "Create it outside the charm if it must outlive the application.")
}
