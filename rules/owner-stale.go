package rules

import (
	"fmt"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
)

var ownerStale = lint.Rule{
	Name: "owner-stale", Pack: lint.Owners, Severity: lint.Warning,
	Check: func(p *lint.Pass) {
		checkOwners(p, graph.OwnerStale, func(n owned, o graph.Owner) lint.Finding {
			f := lint.Finding{
				Site:    lint.At(n.Node, o.Path.Key("uid")),
				Message: fmt.Sprintf("%s pins its owner %s to the uid %q. Each cluster gives out its own, and where the two differ, %s.", n.ID, ownerName(o), o.UID, n.collected()),
				Remedy:  "Remove the reference, or have a controller set it at run time.",
				Fix:     n.disown(p.Graph),
			}
			if n.InSnapshot() {
				f.Message = fmt.Sprintf("%s has lost its owner %s: %s. Unless the snapshot left the owner out, %s.", n.ID, ownerName(o), o.Reason, n.collected())
				f.Remedy = "Remove the reference from the live object if it should stay."
			}
			return f
		})
		for _, set := range ofKind(p.Graph, kinds.StatefulSet) {
			checkClaimOwners(p, set)
		}
	},
}

// pinnedClaimOwners returns the lists of owner references that pin a uid in a
// StatefulSet's claim templates, the one kind of template that passes them on.
func pinnedClaimOwners(set *graph.Node) (lists []object.Path) {
	if set.GroupKind != kinds.StatefulSet || set.InSnapshot() {
		return nil
	}
	templates := object.At("spec", "volumeClaimTemplates")
	for i, template := range set.Body.At(templates).Items() {
		if uid := template.Get("metadata", "ownerReferences").Index(0).Get("uid").Str(); uid != "" && !set.Unknown(uid) {
			lists = append(lists, templates.Index(i).Key("metadata", "ownerReferences"))
		}
	}
	return lists
}

func checkClaimOwners(p *lint.Pass, set *graph.Node) {
	lists := pinnedClaimOwners(set)
	if len(lists) == 0 {
		return
	}
	uid := lists[0].Index(0).Key("uid")
	p.Report(lint.Finding{
		Site:    lint.At(set, uid),
		Message: fmt.Sprintf("%s gives its claims an owner with the uid %q. Each cluster gives out its own, and where the two differ, the garbage collector deletes the claims.", set.ID, set.Body.At(uid).Str()),
		Remedy:  "Remove the reference.",
		Fix: &lint.Fix{
			Title: "Remove the owner references of the claim templates", Edits: collect.Map(lists, object.Remove),
			Risk: "a live StatefulSet's claim templates cannot change, so it has to be created again",
		},
	})
}
