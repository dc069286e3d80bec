package graph

import (
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/selector"
)

// webhook is an admission webhook that calls a Service, and fails closed.
type webhook struct {
	config  *Node
	path    object.Path
	body    object.Value
	service object.ID
}

// closedWebhook returns the webhook that makes a reference, if it is such a one.
func closedWebhook(ref reference) (webhook, bool) {
	if ref.Via != ViaWebhook {
		return webhook{}, false
	}
	path := ref.Path.Parent().Parent()
	body := ref.from.Body.At(path)
	policy := body.Get("failurePolicy").Str()
	closed := policy == "Fail" || policy == "" && !strings.HasSuffix(ref.from.APIVersion(), "v1beta1")
	// What a CEL condition lets through is not known.
	return webhook{ref.from, path, body, ref.ID}, closed && body.Get("matchConditions").Len() == 0
}

// covers reports whether one of the webhook's rules names an operation on n's kind.
func (h *webhook) covers(g *Graph, n *Node, operation string) bool {
	if n.Group == kinds.ValidatingWebhooks.Group { // the API server exempts these
		return false
	}
	scope := "Namespaced"
	if g.scope(n) == kinds.Cluster {
		scope = "Cluster"
	}
	for _, rule := range h.body.Get("rules").Items() {
		lists := func(field, want string) bool {
			return slices.ContainsFunc(rule.Get(field).Strings(), func(item string) bool {
				return item == want || item == "*" || item == "*/*"
			})
		}
		inScope := slices.Contains([]string{"", "*", scope}, rule.Get("scope").Str())
		if inScope && lists("operations", operation) && lists("apiGroups", n.Group) && lists("resources", g.Kind(n.GroupKind).Plural) {
			return true
		}
	}
	return false
}

// intercepts reports whether the webhook is known to be called for an operation on n.
func (h *webhook) intercepts(c *Cluster, n *Node, operation string) bool {
	outsideNamespaces := c.graph.scope(n) == kinds.Cluster && n.GroupKind != kinds.Namespace
	return h.covers(c.graph, n, operation) && selector.LabelsOf(n.Get("metadata", "labels")).Match(h.body.Get("objectSelector")) &&
		(outsideNamespaces || h.coversNamespace(c, n))
}

// coversNamespace reports whether the webhook's namespaceSelector is known to
// select n's Namespace. Of an undeclared one, only the name is known.
func (h *webhook) coversNamespace(c *Cluster, n *Node) bool {
	const nameLabel = "kubernetes.io/metadata.name"
	wanted, name := h.body.Get("namespaceSelector"), n.Namespace
	if n.GroupKind == kinds.Namespace {
		name = n.Name
	}
	var labels object.Value
	if declared := c.Find(kinds.NamespaceID(name)); len(declared) > 0 {
		labels = declared[0].Get("metadata", "labels")
	} else {
		for _, e := range wanted.Get("matchExpressions").Items() {
			if name == "" || e.Get("key").Str() != nameLabel {
				return false
			}
		}
	}
	return selector.LabelsOf(labels.With(nameLabel, object.String(name))).Match(wanted)
}
