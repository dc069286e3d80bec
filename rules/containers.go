package rules

import (
	"slices"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// contents is a sample of what a cascade from one object would take with it.
type contents struct {
	// data holds data, and apps define apps.
	data, apps []*graph.Node
	// kept is the data that a marker keeps from each event.
	kept [len(deployer.Events)][]*graph.Node
	// above are the objects that the same cascade could start from.
	above []object.ID
}

// containers knows the contents of every Namespace, CRD and owner in a cluster.
// It works upwards from the data, once, where Graph.Delete would walk all that
// each container holds.
type containers struct {
	graph    *graph.Graph
	cluster  *graph.Cluster
	contents map[object.ID]*contents
	crds     map[object.GroupKind]object.ID
	// makers are the custom resources whose controllers delete an object with them.
	makers map[object.ID][]object.ID
}

func newContainers(g *graph.Graph, cluster *graph.Cluster) *containers {
	c := &containers{g, cluster, map[object.ID]*contents{}, map[object.GroupKind]object.ID{}, map[object.ID][]object.ID{}}
	var held []*graph.Node
	for n := range cluster.Nodes() {
		if n.GroupKind == kinds.CRD {
			if info, ok := kinds.Defined(&n.Object); ok {
				c.crds[info.GroupKind] = n.ID
			}
		}
		for _, taken := range kinds.Describe(&n.Object).Takes {
			if taken.GroupKind == kinds.Namespace && taken.Name != "" {
				id := kinds.NamespaceID(taken.Name)
				c.makers[id] = slices.Compact(append(c.makers[id], n.ID))
			}
		}
		if (holdsData(g, n) || definesApp(n)) && !inSnapshot(n) && !n.Unknown(n.Namespace) {
			held = append(held, n)
		}
	}
	for _, n := range held {
		if definesApp(n) {
			c.addApp(n)
		} else {
			c.addData(n)
		}
	}
	return c
}

func (c *containers) addData(n *graph.Node) {
	var above []object.ID
	if _, data := c.graph.Data(n); data {
		above = c.above(n.ID, []*graph.Node{n})
	} else { // a StatefulSet's claims outlive it, and so its owner
		above = c.above(n.ID, nil)
	}
	c.add(n, above, func(in *contents) *[]*graph.Node { return &in.data })
	for _, e := range deployer.Events {
		if c.graph.Judge(n, e).Fate == deployer.Kept {
			c.add(n, above, func(in *contents) *[]*graph.Node { return &in.kept[e] })
		}
	}
}

// definesApp leaves out a HelmRelease, which usually lives with its workloads.
func definesApp(n *graph.Node) bool {
	return kinds.MakesApp(n.GroupKind) && n.GroupKind != kinds.HelmRelease
}

// of returns what goes with n.
func (c *containers) of(n *graph.Node) *contents {
	if in := c.contents[n.ID]; in != nil {
		return in
	}
	return &contents{}
}

func (c *containers) at(id object.ID) *contents {
	if c.contents[id] == nil {
		c.contents[id] = &contents{}
	}
	return c.contents[id]
}

// add enters n in one list of each container, and of all above them. A full
// list stops the climb, as those above it are full too; so the job is linear.
func (c *containers) add(n *graph.Node, containers []object.ID, list func(*contents) *[]*graph.Node) {
	for _, id := range containers {
		in := c.at(id)
		sample := list(in)
		if id == n.ID || len(*sample) > maxRelated || slices.ContainsFunc(*sample, func(m *graph.Node) bool { return m.ID == n.ID }) {
			continue
		}
		if len(in.data) == 0 {
			in.above = c.above(id, c.cluster.Find(id))
		}
		*sample = append(*sample, n)
		c.add(n, in.above, list)
	}
}

// addApp enters n in its Namespace. The sample has few definitions from any one
// app, so that it shows whether a second app declares some.
func (c *containers) addApp(n *graph.Node) {
	if n.Namespace == "" || kinds.ProtectedNamespace(n.Namespace) {
		return
	}
	in := c.at(kinds.NamespaceID(n.Namespace))
	from := 0
	for _, other := range in.apps {
		if other.App == n.App {
			from++
		}
	}
	// Two, because one of them may define the Namespace's own app.
	if from < 2 && len(in.apps) <= maxRelated {
		in.apps = append(in.apps, n)
	}
}

// above returns the objects whose deletion takes id. Owners are those of its
// first declaration.
func (c *containers) above(id object.ID, declared []*graph.Node) []object.ID {
	ids := slices.Clone(c.makers[id])
	if id.Namespace != "" && !kinds.ProtectedNamespace(id.Namespace) {
		ids = append(ids, kinds.NamespaceID(id.Namespace))
	}
	if crd, ok := c.crds[id.GroupKind]; ok {
		ids = append(ids, crd)
	}
	if len(declared) > 0 {
		// An object stays for as long as any one of its owners does.
		if owners := c.graph.Owners(declared[0]); len(owners) == 1 && owners[0].Status == graph.OwnerValid {
			ids = append(ids, owners[0].Node.ID)
		}
	}
	return ids
}
