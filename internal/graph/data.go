package graph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// Data reports whether deleting n itself destroys data, and names that data in
// a phrase such as "its volume". A StatefulSet counts only if it deletes its
// claims, and a PersistentVolume only if it reclaims by Delete.
func (g *Graph) Data(n *Node) (what string, ok bool) {
	switch n.GroupKind {
	case kinds.PVC:
		what = "its volume"
	case kinds.PV:
		if reclaimsByDelete(n) {
			what = "its storage"
		}
	case kinds.StatefulSet:
		if deletesClaims(n) && n.Get("spec", "volumeClaimTemplates").Len() > 0 {
			what = "its volume claims"
		}
	default:
		what = kinds.Describe(&n.Object).Loses
	}
	if what == "" && slices.ContainsFunc(g.options.DataKinds, func(gk object.GroupKind) bool {
		return gk.Group == n.Group && strings.EqualFold(gk.Kind, n.Kind)
	}) {
		what = "its data"
	}
	return what, what != ""
}

func reclaimsByDelete(volume *Node) bool {
	policy := volume.Get("spec", "persistentVolumeReclaimPolicy").Str()
	return policy == "Delete" || policy == "Recycle"
}

func deletesClaims(set *Node) bool {
	return set.Get("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted").Str() == "Delete"
}

// maxClaims bounds the replicas of a StatefulSet whose claims are listed.
const maxClaims = 100

// claimsOf returns the claims that a StatefulSet makes for its replicas.
func claimsOf(set *Node) []object.ID {
	replicas, ok := set.Get("spec", "replicas").Int()
	if !ok {
		replicas = 1
	}
	first, _ := set.Get("spec", "ordinals", "start").Int()
	var claims []object.ID
	for _, template := range set.Get("spec", "volumeClaimTemplates").Items() {
		// A set that is scaled to zero still has the claim of its first replica.
		for i := range min(max(replicas, 1), maxClaims) {
			name := fmt.Sprintf("%s-%s-%d", template.Get("metadata", "name").Str(), set.Name, first+i)
			claims = append(claims, object.ID{GroupKind: kinds.PVC, Namespace: set.Namespace, Name: name})
		}
	}
	return claims
}

// ScaledAway returns the claims that are deleted when a StatefulSet is updated
// to now. Those that are not declared are stand-ins.
func (g *Graph) ScaledAway(set, now *Node) (claims []*Node) {
	replicas, counted := now.Get("spec", "replicas").Int()
	if set.GroupKind != kinds.StatefulSet || !counted || set.Get("spec", "replicas") == object.Int(0) ||
		now.Get("spec", "persistentVolumeClaimRetentionPolicy", "whenScaled").Str() != "Delete" {
		return nil
	}
	var remaining []object.ID
	if replicas > 0 {
		remaining = claimsOf(now)
	}
	for _, id := range claimsOf(set) {
		if slices.ContainsFunc(remaining, func(other object.ID) bool { return other.Name == id.Name }) {
			continue
		}
		if declared := g.ClusterOf(set.App).Find(id); len(declared) > 0 {
			claims = append(claims, declared[0])
		} else {
			claims = append(claims, standIn(id, set))
		}
	}
	return claims
}
