// Package graph holds a repository's apps and objects, and their indexes.
package graph

import (
	"slices"
	"sync/atomic"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/object"
)

// Discovery says why a set of objects counts as an app.
type Discovery uint8

const (
	// Declared apps are named by a deployer's object or file, or by the config.
	Declared Discovery = iota
	// Overlay is a kustomization that nothing includes.
	Overlay
	// Chart is a chart that nothing deploys, with its default values or an environment's.
	Chart
	// Stream is the output of one render: a ResourceList, or Helm's manifests.
	Stream
	// Loose holds the remaining manifests, which may be alternatives.
	Loose
	// Snapshot is kubectl get output, which nothing applies.
	Snapshot
)

// App is a set of objects that are applied and pruned together.
type App struct {
	Name         string
	DiscoveredBy Discovery
	Deployer     deployer.Deployer
	// Cluster names the app's cluster. Objects interact only within one.
	Cluster string
	// GuessedCluster is set if the app exists only for a cluster that nothing lists.
	// It is a phrase such as "a cluster east of ApplicationSet shop".
	GuessedCluster string
	// Destinations are the names and servers of the clusters that are registered for an
	// ApplicationSet's generators, but for the local cluster's, which needs no registering.
	Destinations []string
	// Source is the folder, chart or URL that the objects come from, for display.
	Source string
	// Place is where the app is declared, or else its kustomization or Chart.yaml.
	Place object.Place
	// Definition is the Application, ApplicationSet, Kustomization or HelmRelease
	// that makes the app, if one does. Its App is the parent, or this app itself.
	Definition *Node
	// Environment is the values file of one environment, if the app is a chart that is
	// rendered once for each, or lies below one.
	Environment string
	// Release is set when the app is a Helm release.
	Release *Release
	// Reusable is set for a HelmRelease whose chart is at hand.
	Reusable *Reusable
	// Packaging is set for a Flux release that waits for new versions of its chart.
	Packaging *Packaging
	// Checkouts say where its sources' files are taken from.
	Checkouts []Checkout
	// Remotes are the sources outside the repository that it asks the store for.
	Remotes []object.Remote
	// DependsOn are the apps that must be ready before this one is applied.
	DependsOn []*App
	// Variables is set when a ${NAME} left in an object is filled in later.
	Variables bool
	// Partial is set when a gap or a fault may hide some of the app's objects.
	Partial bool
	// Undeployed is a clause that gives the evidence that nothing deploys the app, if there
	// is any. Such an app shares no cluster with one that is deployed.
	Undeployed string

	Nodes  []*Node
	Gaps   []object.Gap
	Faults []object.Fault
	// Files are the files that were read to render the app.
	Files []string
	// ValuesFiles are those of Files that give a chart its values, in the order of merging.
	ValuesFiles []string
	// PinnedValuesFiles are those that it reads at another revision, named as in the work tree.
	PinnedValuesFiles []string
	// Values are all the layers of a release that no object defines, where its deployer computes them.
	Values []Values
	// Setting returns the chart value that makes an edit to one of the app's objects, or
	// nil. It renders the chart again, and is set only if the chart cannot be edited.
	Setting func(*Node, object.Edit) *Setting
}

// Release is what identifies a Helm release, and its chart.
type Release struct {
	Name, Namespace, StorageNamespace string
	Chart, Version                    string
	// Remote is set when the chart is not in the repository.
	Remote bool
}

// Reusable is what an upgrade may take over from a release: its values, and its chart's
// defaults if those are known.
type Reusable struct{ Values, Defaults []object.Value }

// Packaging describes a release whose chart's edits are deployed only with a new version.
type Packaging struct {
	// Unsent are the objects whose keep annotations wait for that, and are left out of
	// their bodies. Doubt is a clause that says why they are not known, if so.
	Unsent []*Node
	Doubt  string
}

// Checkout is a Git repository or an artifact, as an app reads it.
type Checkout struct {
	// URL and Name identify the source, and Version is the revision that is asked for.
	URL, Name, Version string
	Artifact           bool
	// Folder, in Tree, stands for its root. It is empty if the source is not at hand.
	Tree   object.TreeID
	Folder string
	// Field, of Object, holds Version. Either may be unknown.
	Object *object.Object
	Field  object.Path
}

// Node is an object as one app deploys it.
type Node struct {
	object.Object
	App *App

	described atomic.Pointer[described]
}

// InSnapshot reports whether n is a live object, which nothing applies.
func (n *Node) InSnapshot() bool { return n.App.DiscoveredBy == Snapshot }

// Sync says how n's deployer applies it. A live object shows its own deployer.
func (n *Node) Sync() deployer.Sync {
	if n.InSnapshot() {
		return deployer.Tracking(&n.Object).Sync(&n.Object)
	}
	return n.App.Deployer.Sync(&n.Object)
}

// Skipped reports whether n neither reaches a cluster nor comes from one.
func (n *Node) Skipped() bool { return !n.InSnapshot() && n.Sync().Skipped }

// Add gives the app the objects, gaps, faults and files of a batch.
func (a *App) Add(batch object.Batch) {
	nodes := make([]Node, len(batch.Objects))
	a.Nodes = slices.Grow(a.Nodes, len(nodes))
	for i := range nodes {
		nodes[i].Object, nodes[i].App = batch.Objects[i], a
		a.Nodes = append(a.Nodes, &nodes[i])
	}
	a.Gaps = append(a.Gaps, batch.Gaps...)
	a.Faults = append(a.Faults, batch.Faults...)
	a.Files = append(a.Files, batch.Files...)
	a.Remotes = append(a.Remotes, batch.Remotes...)
	a.Partial = a.Partial || len(batch.Gaps)+len(batch.Faults) > 0
}

// Guessed reports whether nothing says which values the app's chart is deployed with.
func (a *App) Guessed() bool { return a.DiscoveredBy == Chart }
