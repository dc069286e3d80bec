//go:build e2e && linux

package controlplane

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

var (
	widgets = custom("Widget", true)
	gadgets = custom("Gadget", false)

	clusterRoles = builtin(kinds.ClusterRole)
	bindings     = builtin(kinds.ClusterRoleBinding)
	accounts     = builtin(kinds.ServiceAccount)
	deployments  = builtin(kinds.Deployment)
	replicaSets  = builtin(object.GroupKind{Group: "apps", Kind: "ReplicaSet"})

	podSpec = doc{"terminationGracePeriodSeconds": 0, "containers": []doc{{"name": "main", "image": "never-pulled"}}}
)

// shape is a random graph of objects, before and after it is created.
type shape struct {
	trial
	random *rand.Rand
	// private is the kind of the graph's own CRD, if it has one.
	private *resource
	nodes   []*node
	// operator is nil unless the graph holds the controller of some finalizers.
	operator *operator
}

type node struct {
	item
	fields    doc
	finalized bool
	owners    []reference
}

// reference is an owner reference, which spoil may turn into a faulty one.
type reference struct {
	owner *node
	block bool
	spoil func(doc)
}

// operator is a Deployment with the right to clear the finalizers of some kinds.
type operator struct {
	kinds    []resource
	replicas int
	// rights are its ServiceAccount, role and binding.
	rights []*node
}

// unresolvable are the faults after which the API server accepts a reference that
// the garbage collector cannot follow.
var unresolvable = []func(doc){
	func(ref doc) { ref["apiVersion"] = "rbac.authorization.k8s.io" },
	func(ref doc) { ref["apiVersion"] = fmt.Sprint(ref["apiVersion"], "beta7") },
	func(ref doc) { ref["kind"] = strings.ToUpper(fmt.Sprint(ref["kind"])) },
	func(ref doc) { ref["apiVersion"] = "absent.example.com/v1" },
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

func (s *shape) chance(percent int) bool { return s.random.IntN(100) < percent }

// newShape returns the same graph for the same seed and number.
func newShape(seed uint64, number int) *shape {
	s := &shape{random: rand.New(rand.NewPCG(seed, uint64(number)))}
	s.name = fmt.Sprintf("g%03d", number)
	s.cascade = []string{"background", "foreground", "background", "foreground", "orphan"}[number%5]

	var homes []string
	for range 1 + s.random.IntN(4)/3 {
		homes = append(homes, s.add(namespaces, "", nil).name)
	}
	palette := []resource{configMaps, configMaps, widgets, widgets, pods, gadgets, gadgets, clusterRoles}
	if s.chance(12) {
		s.private = new(custom("Own"+s.name, s.chance(50)))
		s.add(crds, "", s.private.definition()).name = s.private.crdName()
		palette = append(palette, *s.private, *s.private, *s.private, *s.private)
	}
	for range 5 + s.random.IntN(7) {
		r := pick(s.random, palette)
		s.add(r, pick(s.random, homes), map[resource]doc{pods: {"spec": podSpec}}[r])
	}
	if s.chance(70) {
		s.addOperator(pick(s.random, homes), palette)
	}
	for _, n := range s.nodes {
		n.finalized = s.chance(20)
	}
	s.link()
	return s
}

func (s *shape) add(r resource, home string, fields doc) *node {
	n := &node{item: item{resource: r, name: fmt.Sprintf("%s-%d", s.name, len(s.nodes))}, fields: fields}
	if r.namespaced {
		n.namespace = home
	}
	s.nodes = append(s.nodes, n)
	return n
}

// addOperator adds a controller that runs, or one that is scaled to zero.
func (s *shape) addOperator(home string, palette []resource) {
	o := &operator{replicas: s.random.IntN(2)}
	var rules []doc
	for _, r := range palette {
		if !slices.Contains(o.kinds, r) && s.chance(60) {
			o.kinds = append(o.kinds, r)
			rules = append(rules, doc{"apiGroups": []string{r.Group}, "resources": []string{r.plural}, "verbs": []string{"update"}})
		}
	}
	account, role := s.add(accounts, home, nil), s.add(clusterRoles, "", doc{"rules": rules})
	binding := s.add(bindings, "", doc{
		"roleRef":  doc{"kind": role.Kind, "name": role.name},
		"subjects": []doc{{"kind": account.Kind, "namespace": home, "name": account.name}},
	})
	labels := doc{trialLabel: s.name, "operator": s.name}
	s.add(deployments, home, doc{"spec": doc{
		"replicas": o.replicas, "selector": doc{"matchLabels": labels},
		"template": doc{"metadata": doc{"labels": labels}, "spec": doc{
			"serviceAccountName": account.name, "terminationGracePeriodSeconds": 0, "containers": podSpec["containers"],
		}},
	}})
	o.rights = []*node{account, role, binding}
	s.operator = o
}

// link chooses the target and the owners. Most references lead towards the target,
// so that its deletion goes far; the others go anywhere, and make cycles.
func (s *shape) link() {
	order := slices.Clone(s.nodes)
	s.random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	if i := slices.IndexFunc(order, func(n *node) bool { return n.resource == crds }); i >= 0 && s.chance(50) {
		order[0], order[i] = order[i], order[0]
	}
	s.target = &order[0].item
	for i, n := range order {
		// An operator that goes with the rest makes races, which prove the least.
		if s.operator != nil && (n.resource == deployments || slices.Contains(s.operator.rights, n)) && s.chance(80) {
			continue
		}
		shielded := false
		for range pick(s.random, []int{0, 1, 1, 1, 1, 1, 2, 2, 3}) {
			candidates := s.candidates(order, i)
			if len(candidates) == 0 {
				continue
			}
			ref := reference{owner: pick(s.random, candidates), block: s.chance(60)}
			if slices.ContainsFunc(n.owners, func(old reference) bool { return old.owner == ref.owner }) && s.chance(80) {
				continue // small graphs would otherwise be full of repeats
			}
			// An owner in another namespace would get n deleted before the snapshot.
			if s.chance(5) || n.namespaced && ref.owner.namespaced && ref.owner.namespace != n.namespace && !shielded {
				ref.spoil = pick(s.random, unresolvable)
			} else if s.chance(5) {
				ref.spoil = func(ref doc) { ref["kind"] = strings.ToLower(fmt.Sprint(ref["kind"])) } // which still resolves
				n.owners = append(n.owners, ref)
				continue
			}
			shielded = shielded || ref.spoil != nil
			n.owners = append(n.owners, ref)
		}
	}
}

// candidates returns the objects among which to pick an owner of order[i].
func (s *shape) candidates(order []*node, i int) []*node {
	candidates := order[:i]
	if i == 0 || s.chance(10) {
		candidates = order
	} else if s.chance(30) {
		candidates = order[:1]
	}
	if s.chance(95) {
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(o *node) bool { return o.namespaced && o.namespace != order[i].namespace })
	}
	return candidates
}

// create makes the objects, and then gives them their owners.
func (s *shape) create(p *plane) (err error) {
	for _, n := range s.nodes {
		metadata := doc{"name": n.name, "labels": doc{trialLabel: s.name}}
		if n.finalized {
			metadata["finalizers"] = []string{finalizer}
		}
		if n.uid, err = p.create(n.resource, n.namespace, metadata, n.fields); err != nil {
			return err
		}
	}
	s.clears = func(r resource) bool {
		return s.operator == nil || !slices.Contains(s.operator.kinds, r) || s.operatorWorks(p)
	}
	return nil
}

func (s *shape) own(p *plane) error {
	for _, n := range s.nodes {
		var refs []doc
		for _, r := range n.owners {
			ref := doc{"apiVersion": r.owner.apiVersion(), "kind": r.owner.Kind, "name": r.owner.name, "uid": r.owner.uid, "blockOwnerDeletion": r.block}
			if r.spoil != nil {
				r.spoil(ref)
			}
			refs = append(refs, ref)
		}
		if refs == nil {
			continue
		}
		if _, err := p.insist(http.MethodPatch, n.url(), doc{"metadata": doc{"ownerReferences": refs}}); err != nil {
			return err
		}
	}
	return nil
}

// operatorWorks reports whether the operator has a Pod and all its rights.
func (s *shape) operatorWorks(p *plane) bool {
	if s.operator.replicas == 0 || slices.ContainsFunc(s.operator.rights, func(n *node) bool { return !p.exists(n.url()) }) {
		return false
	}
	running, err := p.list(pods, "operator="+s.name)
	return err == nil && len(running) > 0
}

// size is the number of the graph's objects, with those that its Deployment makes.
func (s *shape) size() int {
	if s.operator == nil {
		return len(s.nodes)
	}
	return len(s.nodes) + 1 + s.operator.replicas
}
