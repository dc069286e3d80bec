// Package fixers makes every edit to text: [Text] to YAML and JSON, [Template] to a
// Helm template, and [Patches] to a kustomization's patches. Each changes only what
// the edits must, and refuses an edit that would reach anything else.
package fixers

import (
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// slot is a node with where it sits.
type slot struct {
	// The root has no parent, and only a map's value has a key.
	node, parent, key *yaml.Node
	// inFlow is set inside brackets or braces.
	inFlow bool
}

// child returns the slot of the item or value at an index of the node's Content.
func (s slot) child(index int) slot {
	child := slot{node: s.node.Content[index], parent: s.node, inFlow: s.inFlow || isFlow(s.node)}
	if s.node.Kind == yaml.MappingNode {
		child.key = s.node.Content[index-1]
	}
	return child
}

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

// width is the number of nodes that each entry or item of n takes in n.Content.
func width(n *yaml.Node) int {
	if n.Kind == yaml.MappingNode {
		return 2
	}
	return 1
}

// revision is what happens to one node: it is replaced, or else it is a map or
// list that loses some members and gains others at its end.
type revision struct {
	slot
	replacement *yaml.Node
	// removed holds the index in Content at which each lost member starts.
	removed map[int]bool
	added   []*yaml.Node
}

// draft is a value under edit.
type draft struct {
	value object.Value
	// dropped holds, for the path of each list, the items that edits removed.
	// Both use the indexes of the unedited value. It tells which of two similar
	// items went, and so which comments stay.
	dropped map[object.Path][]int
}

func (d draft) edited(edits []object.Edit) (draft, error) {
	next := draft{d.value, map[object.Path][]int{}}
	maps.Copy(next.dropped, d.dropped)
	for _, edit := range edits {
		if edit.Op == object.RemoveOp && next.value.At(edit.Path).Type() != object.Missing {
			next.drop(edit.Path)
		}
		var err error
		if next.value, err = next.value.Apply(edit); err != nil {
			return d, err
		}
	}
	return next, nil
}

func (d draft) drop(path object.Path) {
	for path.Parent() != "" && d.value.At(path.Parent()).Len() == 1 {
		path = path.Parent()
	}
	var original object.Path
	for path != "" {
		var step object.Step
		if step, path = path.Cut(); !step.IsIndex {
			original = original.Key(step.Key)
			continue
		}
		for _, gone := range d.dropped[original] {
			if gone <= step.Index {
				step.Index++
			}
		}
		if path == "" {
			d.dropped[original] = collect.SortedSet(d.dropped[original], []int{step.Index})
		}
		original = original.Index(step.Index)
	}
}

// planner finds the revisions that turn one value into another, inner ones first.
type planner struct {
	shared    nodeSet
	dropped   map[object.Path][]int
	revisions []revision
}

func plan(at slot, have object.Value, want draft, shared nodeSet) ([]revision, error) {
	p := planner{shared: shared, dropped: want.dropped}
	err := p.revise(at, "", have, want.value)
	return p.revisions, err
}

func (p *planner) revise(at slot, path object.Path, have, want object.Value) error {
	n := at.node
	switch sameShape := have.Type() == want.Type() && want.Len() > 0; {
	case have == want:
		return nil
	case p.shared[n]:
		return sharedError(path, n.Anchor)
	case sameShape && n.Kind == yaml.AliasNode:
		return p.extendAlias(at, path, have, want)
	case sameShape && len(n.Content) > 0 && n.Kind == yaml.MappingNode:
		return p.reviseMap(at, path, have, want)
	case sameShape && len(n.Content) > 0:
		return p.reviseList(at, path, have, want)
	}
	p.revisions = append(p.revisions, revision{slot: at, replacement: yamlfile.Node(want)})
	return p.mayGo(path, n)
}

func (p *planner) reviseMap(at slot, path object.Path, have, want object.Value) error {
	n, r := at.node, revision{slot: at, removed: map[int]bool{}}
	own, merges := map[string][]int{}, &yaml.Node{Kind: yaml.MappingNode}
	for i := 0; i+1 < len(n.Content); i += 2 {
		if key, _ := yamlfile.Key(n.Content[i]); yamlfile.IsMerge(n.Content[i]) {
			merges.Content = append(merges.Content, n.Content[i:i+2]...)
		} else {
			own[key] = append(own[key], i)
		}
	}
	for _, c := range changedEntries(have, want) {
		below, written := path.Key(c.key), own[c.key]
		var err error
		switch {
		case c.want.Type() == object.Missing:
			if merged, _ := yamlfile.Lookup(merges, c.key); merged != nil {
				return mergedError(below)
			}
			for _, i := range written {
				r.removed[i] = true
				if err := p.mayGo(below, n.Content[i:i+2]...); err != nil {
					return err
				}
			}
		case len(written) == 0:
			if c.have.Len() > 0 {
				return mergedError(below)
			}
			r.added = append(r.added, yamlfile.Node(object.String(c.key)), yamlfile.Node(c.want))
		default:
			last := written[len(written)-1]
			if key, _ := yamlfile.Lookup(n, c.key); key != n.Content[last] {
				return mergedError(below)
			}
			err = p.revise(at.child(last+1), below, c.have, c.want)
		}
		if err != nil {
			return err
		}
	}
	p.add(r)
	return nil
}

func (p *planner) reviseList(at slot, path object.Path, have, want object.Value) error {
	wanted := want.Slice()
	r := revision{slot: at, removed: map[int]bool{}}
	for i, item := range have.Items() {
		var err error
		if _, dropped := slices.BinarySearch(p.dropped[path], i); dropped || len(wanted) == 0 {
			r.removed[i] = true
			err = p.mayGo(path.Index(i), at.node.Content[i])
		} else {
			err = p.revise(at.child(i), path.Index(i), item, wanted[0])
			wanted = wanted[1:]
		}
		if err != nil {
			return err
		}
	}
	r.added = collect.Map(wanted, yamlfile.Node)
	p.add(r)
	return nil
}

// extendAlias turns the alias of a map into a map that merges it, so that keys
// can be added here alone.
func (p *planner) extendAlias(at slot, path object.Path, have, want object.Value) error {
	if want.Type() != object.MapType {
		return sharedError(path, at.node.Value)
	}
	alias := &yaml.Node{Kind: yaml.AliasNode, Value: at.node.Value}
	merged := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: "<<"}, alias}}
	for _, c := range changedEntries(have, want) {
		if c.want.Type() == object.Missing || c.have.Len() > 0 {
			return sharedError(path, at.node.Value)
		}
		merged.Content = append(merged.Content, yamlfile.Node(object.String(c.key)), yamlfile.Node(c.want))
	}
	p.revisions = append(p.revisions, revision{slot: at, replacement: merged})
	return nil
}

func (p *planner) add(r revision) {
	if len(r.removed)+len(r.added) > 0 {
		p.revisions = append(p.revisions, r)
	}
}

// mayGo fails if the nodes hold an anchor that is in use.
func (p *planner) mayGo(path object.Path, nodes ...*yaml.Node) error {
	for _, n := range nodes {
		if p.shared[n] {
			return sharedError(path, n.Anchor)
		}
		if err := p.mayGo(path, n.Content...); err != nil {
			return err
		}
	}
	return nil
}

type changedEntry struct {
	key        string
	have, want object.Value
}

func changedEntries(have, want object.Value) []changedEntry {
	left := maps.Collect(have.Entries())
	var changed []changedEntry
	for key, value := range want.Entries() {
		if left[key] != value {
			changed = append(changed, changedEntry{key, left[key], value})
		}
		delete(left, key)
	}
	for key, value := range have.Entries() {
		if _, gone := left[key]; gone {
			changed = append(changed, changedEntry{key: key, have: value})
		}
	}
	return changed
}

type nodeSet map[*yaml.Node]bool

// aliased returns the nodes under root that an alias refers to.
func aliased(root *yaml.Node) nodeSet {
	targets := nodeSet{}
	walk(root, func(n *yaml.Node) {
		if n.Kind == yaml.AliasNode {
			targets[n.Alias] = true
		}
	})
	return targets
}

func walk(n *yaml.Node, visit func(*yaml.Node)) {
	visit(n)
	for _, child := range n.Content {
		walk(child, visit)
	}
}

func sharedError(path object.Path, anchor string) error {
	return fmt.Errorf("%s is shared through the anchor &%s, so the edit would change other places too", describe(path), anchor)
}

func mergedError(path object.Path) error {
	return fmt.Errorf("%s comes from a shared map through the merge key <<, so the edit would change other places too", describe(path))
}

func describe(path object.Path) string {
	if path == "" {
		return "the object"
	}
	return path.String()
}
