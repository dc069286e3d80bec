package rules

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
)

// faultOf returns the status by which the rules divide references among them.
// That of a sound reference is OwnerValid.
func faultOf(n *graph.Node, o graph.Owner) graph.OwnerStatus {
	if o.Status == graph.OwnerUnresolvable {
		return graph.OwnerMalformed
	}
	if o.Status != graph.OwnerValid && o.Status != graph.OwnerUnknown {
		return o.Status
	}
	// A placeholder is accepted as a uid, so it takes a reconciler that may fill it in.
	if n.InSnapshot() || n.Unknown(o.UID) && n.Sync().Restore.When != deployer.RestoredByHand {
		return graph.OwnerValid
	}
	return graph.OwnerStale
}

// owned is an object with its owner references.
type owned struct {
	*graph.Node
	owners []graph.Owner
}

// with returns the references that have one of the faults.
func (n owned) with(faults ...graph.OwnerStatus) []graph.Owner {
	return collect.Filter(n.owners, func(o graph.Owner) bool { return slices.Contains(faults, faultOf(n.Node, o)) })
}

// checkOwners reports each object that has a fault once, at its first such reference.
func checkOwners(p *lint.Pass, fault graph.OwnerStatus, describe func(owned, graph.Owner) lint.Finding) {
	for node := range p.Graph.Nodes() {
		n := owned{node, p.Graph.Owners(node)}
		refs := n.with(fault)
		if len(refs) == 0 || node.Skipped() {
			continue
		}
		f := describe(n, refs[0])
		for _, other := range refs[1:min(len(refs), maxRelated)] {
			f.Related = append(f.Related, lint.Related{Site: lint.At(node, other.Path), Message: "This reference has the same fault."})
		}
		report(p, f)
	}
}

// collected says what the garbage collector does to an object with a dead owner.
func (n owned) collected() string {
	switch {
	case slices.ContainsFunc(n.owners, func(o graph.Owner) bool { return o.Status.Shields() }):
		return "only an unresolvable reference beside it stops the garbage collector from deleting the " + n.Kind
	case len(n.with(graph.OwnerValid)) > 0:
		return "the garbage collector drops the reference"
	}
	return "the garbage collector deletes the " + n.Kind + " at once"
}

// riskOfApplying is the risk of a fix that gets a rejected manifest accepted.
func riskOfApplying(g *graph.Graph, n *graph.Node) string {
	switch {
	case len(owned{n, g.Owners(n)}.with(graph.OwnerStale, graph.OwnerCrossNamespace)) > 0:
		return "the manifest would then apply, and its faulty owner reference would get it deleted"
	case len(pinnedClaimOwners(n)) > 0:
		return "the manifest would then apply, and the owner references of its claim templates would get its claims deleted"
	}
	return ""
}

func ownerName(o graph.Owner) string { return fmt.Sprintf("%s %q", o.Kind, o.Name) }

func ownerDeclared(o graph.Owner) []lint.Related {
	if o.Node == nil {
		return nil
	}
	return []lint.Related{{Site: lint.At(o.Node, ""), Message: "The owner is declared here."}}
}

// disown removes every faulty reference, never only some: one that is rejected
// or unresolvable is all that stops a stale one from deleting the object.
func (n owned) disown(g *graph.Graph) *lint.Fix {
	fix := &lint.Fix{Title: "Remove the owner reference", Risk: "whatever should have deleted the object with its owner needs another way"}
	refs := n.with(graph.OwnerCrossNamespace, graph.OwnerWrongScope, graph.OwnerMalformed, graph.OwnerStale)
	switch {
	case len(refs) > 1:
		fix.Title = fmt.Sprintf("Remove the %d faulty owner references", len(refs))
	case len(n.with(graph.OwnerCrossNamespace, graph.OwnerWrongScope)) > 0:
		fix.Title = swapOwnerTitle
	}
	if precious(g, n.Node) {
		fix.Risk = exposesData
	}
	fix.Edits = n.removal(refs)
	return fix
}

const (
	swapOwnerTitle = "Swap the owner reference for prunelint/owner-* labels"
	exposesData    = "it holds data, and a deployer that spares objects with owners, as Argo CD does, may then delete it"
)

var labelValue = regexp.MustCompile(`^[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$`)

// removal removes references, and records each misplaced owner in labels.
func (n owned) removal(refs []graph.Owner) (edits []object.Edit) {
	number := 0
	for _, o := range refs {
		if fault := faultOf(n.Node, o); fault != graph.OwnerCrossNamespace && fault != graph.OwnerWrongScope {
			continue
		}
		var suffix string
		for taken := true; taken; taken = n.Label("prunelint/owner-kind"+suffix) != "" {
			if number++; number > 1 {
				suffix = fmt.Sprintf("-%d", number)
			}
		}
		for _, part := range [...][2]string{{"kind", o.Kind}, {"name", o.Name}, {"namespace", o.Namespace}} {
			key, value := "prunelint/owner-"+part[0]+suffix, part[1]
			if labelValue.MatchString(value) {
				edits = append(edits, object.Set(object.LabelPath(key), object.String(value)))
			} else if value != "" {
				edits = append(edits, object.Set(object.AnnotationPath(key), object.String(value)))
			}
		}
	}
	if len(refs) == len(n.owners) {
		return append(edits, object.Remove(object.At("metadata", "ownerReferences")))
	}
	for _, o := range slices.Backward(refs) {
		edits = append(edits, object.Remove(o.Path))
	}
	return edits
}
