package load

import (
	"encoding/base64"
	"slices"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// definition is an object that makes apps, while those are being planned.
type definition struct {
	*loader
	node *graph.Node
	// cluster is the one that the object itself is in.
	cluster string
	// parent is the app that renders the object, or nil for a seed's.
	parent *member
	// known holds the objects that have been rendered for the cluster so far, and
	// missed is set when one was looked for in vain.
	known  references
	missed bool
}

// planner returns the function that plans the apps of a kind, if it makes any.
func planner(kind object.GroupKind) func(*definition) []*plan {
	switch kind {
	case kinds.Application:
		return (*definition).application
	case kinds.ApplicationSet:
		return (*definition).applicationSet
	case kinds.Kustomization:
		return (*definition).kustomization
	case kinds.HelmRelease:
		return (*definition).helmRelease
	case fluxInstanceKind:
		return (*definition).fluxInstance
	case gitRepoKind:
		return (*definition).gitRepo
	case rootSyncKind, repoSyncKind:
		return (*definition).configSync
	case kappAppKind, packageInstallKind:
		return (*definition).kappApp
	default:
		return nil
	}
}

func definesApp(n *graph.Node) bool {
	return n.Group != "" && planner(n.GroupKind) != nil && n.Get("spec").Exists()
}

func (d *definition) plans() []*plan {
	d.missed = false
	return planner(d.node.GroupKind)(d)
}

// start begins the plan of an app that d defines.
func (d *definition) start(name, cluster string, by deployer.Deployer) *plan {
	return d.newPlan(graph.App{Name: name, Cluster: cluster, Deployer: by, Definition: d.node, Place: d.node.Origin.Place})
}

// at returns the place of a field of the definition's spec.
func (d *definition) at(field object.Path) object.Place {
	return d.node.Origin.Field(object.At("spec") + field)
}

// reference names an object that a definition refers to.
type reference struct {
	cluster, kind, namespace, name string
}

// references holds what definitions can refer to.
type references map[reference]*object.Object

const externalArtifact = "ExternalArtifact"

func (r references) add(cluster string, nodes []*graph.Node) {
	for _, n := range nodes {
		switch {
		case n.GroupKind == generatorKind:
			for _, artifact := range n.Get("spec", "artifacts").Items() {
				r[reference{cluster, externalArtifact, n.Namespace, artifact.Get("name").Str()}] = &n.Object
			}
		case n.GroupKind == fluxInstanceKind:
			source := instanceSource(&n.Object)
			r[reference{cluster, source.Kind, n.Namespace, source.Name}] = source
		case n.Group == fluxSourceGroup, n.GroupKind == kinds.ConfigMap, n.GroupKind == kinds.Secret:
			r[reference{cluster, n.Kind, n.Namespace, n.Name}] = &n.Object
		}
	}
}

// find returns an object of the definition's cluster, or nil. One that names no
// namespace may be applied to any.
func (d *definition) find(kind, namespace, name string) *object.Object {
	for _, namespace := range []string{namespace, ""} {
		if o := d.known[reference{d.cluster, kind, namespace, name}]; o != nil {
			return o
		}
	}
	d.missed = true
	return nil
}

// findSource also looks in files that no app of the cluster deploys, since a
// source is often applied by hand. Those must agree on what it is.
func (d *definition) findSource(kind, namespace, name string) *object.Object {
	if o := d.find(kind, namespace, name); o != nil {
		return o
	}
	return d.writtenSources.Get(reference{"", kind, namespace, name}, func() *object.Object {
		candidates := slices.DeleteFunc(slices.Clone(d.sources[reference{kind: kind, name: name}]), func(o *object.Object) bool {
			return o.Namespace != "" && namespace != "" && o.Namespace != namespace
		})
		if len(candidates) == 0 || slices.ContainsFunc(candidates, func(o *object.Object) bool {
			return pick(o.Get("spec"), "url", "chart") != pick(candidates[0].Get("spec"), "url", "chart")
		}) {
			return nil
		}
		return candidates[0]
	})
}

// dataOf returns the entries of a ConfigMap or Secret. Those of an encrypted
// one have their keys, and no use.
func dataOf(o *object.Object) (data map[string]string, encrypted bool) {
	data = map[string]string{}
	for key, value := range o.Get("data").Entries() {
		data[key] = value.Text()
		if o.GroupKind == kinds.Secret {
			decoded, _ := base64.StdEncoding.DecodeString(value.Text()) // the API server rejects what does not decode
			data[key] = string(decoded)
		}
	}
	for key, value := range o.Get("stringData").Entries() {
		data[key] = value.Text()
	}
	return data, o.Get("sops").Exists()
}
