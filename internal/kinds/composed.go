package kinds

import (
	"cmp"
	"slices"

	"github.com/prunelint/prunelint/internal/object"
)

// The kinds whose objects compose a new kind of others: kro's, and Crossplane's.
var (
	ResourceGraphDefinition = object.GroupKind{Group: "kro.run", Kind: "ResourceGraphDefinition"}
	Composition             = object.GroupKind{Group: "apiextensions.crossplane.io", Kind: "Composition"}
)

// Composed returns the kind that a ResourceGraphDefinition or a Composition makes
// of other objects, and a guess at the data that goes with one, if any does.
func (c Catalogue) Composed(o *object.Object) (gk object.GroupKind, loses string) {
	schema, ref := o.Get("spec", "schema"), o.Get("spec", "compositeTypeRef")
	group, _ := object.SplitAPIVersion(ref.Get("apiVersion").Str())
	gk = object.GroupKind{Group: cmp.Or(group, schema.Get("group").Str(), o.Group), Kind: cmp.Or(ref.Get("kind").Str(), schema.Get("kind").Str())}
	for _, f := range slices.Concat(find(o, "spec.resources.template", ""), find(o, "spec.resources.base", ""), find(o, "spec.pipeline.input.resources.base", "")) {
		if part := object.New(f.Value, object.Origin{}); part.GroupKind == PVC || c.Describe(Subject{Object: &part}).Loses != "" {
			return gk, "the " + part.Kind + " that " + o.Kind + " " + o.Name + " makes for it (a guess, from its template)"
		}
	}
	return gk, ""
}
