package helm

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// tracedCapabilities are Helm's, and note the APIs that they deny.
type tracedCapabilities struct {
	*common.Capabilities
	APIVersions apiVersions
}

// MarshalJSON tells that a template may be printing all of its scope, which holds the release too.
func (c *tracedCapabilities) MarshalJSON() ([]byte, error) {
	type plain tracedCapabilities
	tracing.wholeScope = true
	return json.Marshal((*plain)(c))
}

type apiVersions []string

// Has is called by templates.
func (v apiVersions) Has(api string) bool {
	has := slices.Contains(v, api)
	if !has && !slices.Contains(tracing.denied, api) {
		tracing.denied = append(tracing.denied, api)
	}
	return has
}

// mayBeServed reports whether an API that is denied could be in a cluster. Those
// of Kubernetes itself are asked for only to choose among their versions.
func mayBeServed(api string) bool {
	group, _, _ := strings.Cut(api, "/")
	return strings.Contains(group, ".") && len(kinds.BuiltinGroup(group)) == 0
}

func (r *rendering) noteDenied(t *trace) {
	for _, api := range t.denied {
		if !r.Release.KnowsAPIs && mayBeServed(api) && !slices.Contains(r.batch.Denied, api) {
			r.batch.Denied = append(r.batch.Denied, api)
		}
	}
}

// maxQuestions bounds the APIs that are granted one after another, as each may lead a template to ask for more.
const maxQuestions = 3

// otherBranches grants the APIs that templates have asked for in vain. It gives a
// premise to the data that then goes, and returns the data that then comes.
func (in *install) otherBranches() (added []object.Object) {
	if in.Release.KnowsAPIs {
		return nil
	}
	var granted []string
	asked := map[string][]string{} // by template
	var other rerun
	for round, traces := 0, in.traces; round < maxQuestions; round++ {
		known := len(granted)
		for _, template := range slices.Sorted(maps.Keys(traces)) {
			for _, api := range traces[template].denied {
				if mayBeServed(api) && in.mayBranch(template) {
					granted, asked[template] = append(granted, api), append(asked[template], api)
				}
			}
		}
		if len(granted) == known {
			break
		}
		other = in.again(deployment{apis: granted}, func(template string) bool { return asked[template] != nil })
		traces = other.traces
	}
	if granted == nil {
		return nil
	}
	first, second := in.index(in.objects), in.index(other.objects)
	for i := range in.objects {
		if o := &in.objects[i]; other.changed[o.Origin.Template] && second.of(o) == nil && mayHoldData(o) {
			o.Premise = object.Premise{API: decisive(asked[o.Origin.Template], o.Group)}
		}
	}
	for _, o := range other.objects {
		if first.of(&o) == nil && mayHoldData(&o) {
			o.Premise = object.Premise{API: decisive(asked[o.Origin.Template], o.Group), Served: true}
			added = append(added, o)
		}
	}
	return added
}

// decisive returns the API that an object likely depends on: the first in its group, or else the first.
func decisive(apis []string, group string) string {
	return apis[max(0, slices.IndexFunc(apis, func(api string) bool { return strings.HasPrefix(api+"/", group+"/") }))]
}

// mayBranch is false for a template whose documents are all rendered, and that
// leaves the question to a helper, which then only decides on some field.
func (in *install) mayBranch(template string) bool {
	text, rendered := in.templates[template].text, 0
	for i := range in.objects {
		if in.objects[i].Origin.Template == template {
			rendered++
		}
	}
	written := strings.Count(text, "\nkind:")
	return written == 0 || rendered < written || strings.Contains(text, "APIVersions")
}

// mayHoldData goes by the kind. What a custom one holds is for the graph to say.
func mayHoldData(o *object.Object) bool {
	return kinds.Custom(o.GroupKind) || slices.Contains([]object.GroupKind{kinds.PVC, kinds.PV, kinds.StatefulSet, kinds.CRD, kinds.Namespace}, o.GroupKind)
}
