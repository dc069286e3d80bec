package graph

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/memo"
	"github.com/prunelint/prunelint/internal/object"
)

// Cluster is the apps whose objects can affect each other. Each of its indexes
// is built when it is first needed.
type Cluster struct {
	Name string
	Apps []*App
	// Partial is set when a gap or a fault may hide some of its objects.
	Partial bool

	graph       *Graph
	shared      sync.Map
	byKind      memo.Value[map[object.GroupKind]*kindIndex]
	byNamespace memo.Value[map[string][]*Node]
	byUID       memo.Value[map[string]*Node]
}

// kindIndex holds the objects of one kind, as declared and by name and namespace.
type kindIndex struct {
	nodes  []*Node
	sorted memo.Value[[]*Node]
}

// Shared returns the index or analysis of a cluster that build makes. It is built
// once, however many callers ask at a time, and its type is what identifies it.
func Shared[T any](c *Cluster, build func(*Cluster) T) T {
	entry, ok := c.shared.Load((*T)(nil))
	if !ok {
		entry, _ = c.shared.LoadOrStore((*T)(nil), &memo.Value[T]{})
	}
	return entry.(*memo.Value[T]).Get(func() T { return build(c) })
}

// OfAll is Shared for an analysis of a whole graph.
func OfAll[T any](g *Graph, build func(*Graph) T) T {
	return Shared(g.unclaimed, func(*Cluster) T { return build(g) })
}

// Graph returns the graph that the cluster is part of.
func (c *Cluster) Graph() *Graph { return c.graph }

func (c *Cluster) add(app *App) {
	c.Apps = append(c.Apps, app)
	c.Partial = c.Partial || app.Partial
}

// Nodes yields the cluster's objects, app by app.
func (c *Cluster) Nodes() iter.Seq[*Node] { return nodesOf(c.Apps) }

func (c *Cluster) kindIndexes() map[object.GroupKind]*kindIndex {
	return c.byKind.Get(func() map[object.GroupKind]*kindIndex {
		index := map[object.GroupKind]*kindIndex{}
		for n := range c.Nodes() {
			k := index[n.GroupKind]
			if k == nil {
				k = &kindIndex{}
				index[n.GroupKind] = k
			}
			k.nodes = append(k.nodes, n)
		}
		return index
	})
}

// OfKind returns the objects of a kind.
func (c *Cluster) OfKind(gk object.GroupKind) []*Node {
	if k := c.kindIndexes()[gk]; k != nil {
		return slices.Clip(k.nodes)
	}
	return nil
}

// Named returns the objects of a kind that have a name, in any namespace.
func (c *Cluster) Named(gk object.GroupKind, name string) []*Node {
	k := c.kindIndexes()[gk]
	if k == nil {
		return nil
	}
	sorted := k.sorted.Get(func() []*Node {
		nodes := slices.Clone(k.nodes)
		slices.SortStableFunc(nodes, func(a, b *Node) int {
			return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Namespace, b.Namespace))
		})
		return nodes
	})
	return equalRange(sorted, name, func(n *Node) string { return n.Name })
}

// Find returns every declaration of an object.
func (c *Cluster) Find(id object.ID) []*Node {
	return equalRange(c.Named(id.GroupKind, id.Name), id.Namespace, func(n *Node) string { return n.Namespace })
}

// First returns the first declaration of an object, or nil.
func (c *Cluster) First(id object.ID) *Node { return first(c.Find(id)) }

func first(nodes []*Node) *Node {
	if len(nodes) == 0 {
		return nil
	}
	return nodes[0]
}

// Resolve returns the object that a reference to id most likely means. An empty
// namespace, on either side, is unknown and so may be any.
func (c *Cluster) Resolve(id object.ID) *Node {
	if id.Namespace == "" {
		return first(c.Named(id.GroupKind, id.Name))
	}
	if found := c.First(id); found != nil {
		return found
	}
	return c.First(object.ID{GroupKind: id.GroupKind, Name: id.Name})
}

// equalRange returns the run of nodes, which are sorted by key, whose key is want.
func equalRange(nodes []*Node, want string, key func(*Node) string) []*Node {
	start := sort.Search(len(nodes), func(i int) bool { return key(nodes[i]) >= want })
	end := sort.Search(len(nodes), func(i int) bool { return key(nodes[i]) > want })
	return nodes[start:end:end]
}

// InNamespace returns the objects that are known to be in a namespace.
func (c *Cluster) InNamespace(name string) []*Node {
	return slices.Clip(c.byNamespace.Get(func() map[string][]*Node {
		index := map[string][]*Node{}
		for n := range c.Nodes() {
			if n.Namespace != "" {
				index[n.Namespace] = append(index[n.Namespace], n)
			}
		}
		return index
	})[name])
}

// withUID returns the first object with a uid, or nil.
func (c *Cluster) withUID(uid string) *Node {
	return c.byUID.Get(func() map[string]*Node {
		index := map[string]*Node{}
		for n := range c.Nodes() {
			if uid := n.UID(); uid != "" && index[uid] == nil {
				index[uid] = n
			}
		}
		return index
	})[uid]
}

// IsSnapshot reports whether the cluster's objects are live ones.
func (c *Cluster) IsSnapshot() bool { return len(c.Apps) > 0 && c.Apps[0].DiscoveredBy == Snapshot }

// Namespace returns the Namespace of a name. If none is declared but objects are
// in it, it returns a stand-in; otherwise nil.
func (c *Cluster) Namespace(name string) *Node {
	if declared := c.First(kinds.NamespaceID(name)); declared != nil {
		return declared
	}
	if contents := c.InNamespace(name); len(contents) > 0 {
		return StandIn(kinds.NamespaceID(name), contents[0])
	}
	return nil
}

// StandIn returns a node for an object that no manifest declares, and that
// exists because of another.
func StandIn(id object.ID, by *Node) *Node {
	body := object.Map(object.Entry{Key: "apiVersion", Value: object.String(kinds.Lookup(id.GroupKind).APIVersion())})
	return &Node{Object: object.Object{ID: id, Body: body, Origin: by.Origin}, App: by.App}
}
