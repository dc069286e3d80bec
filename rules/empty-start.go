package rules

import (
	"fmt"

	"github.com/prunelint/prunelint/internal/change"
	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/prose"
)

func emptyStartFinding(s change.EmptyStart) lint.Finding {
	old, now := s.Node, s.Heir
	subject := fmt.Sprintf("%s becomes %s, which starts", old.ID, now.ID)
	switch {
	case s.OtherCluster:
		subject = fmt.Sprintf("%s moves to cluster %s, where it starts", old.ID, now.App.Cluster)
	case old.ID == now.ID:
		subject = old.String() + " starts"
	}
	f := lint.Finding{Site: lint.Site{Node: old, Place: s.Place}, Toll: change.Toll{Harm: change.EmptyStarts, Count: 1}}
	on, remedy := "on an emptyDir", "Go on mounting the old claim, or copy its data to a new one that is deployed first."
	if len(s.Empty) > 0 {
		on = "on the empty " + claimNames(s.Empty)
	}
	switch {
	case s.Unmounted:
		on, remedy = "without the folder that it had mounted", "Go on mounting the claim with the same subPath, or move the data first."
	case s.Left == nil:
		remedy = "Keep its name and its namespace, or have the new one restored from the old one."
	case s.OtherCluster || old.Namespace != now.Namespace:
		remedy = "Leave it where it is, or give the new claims the data: by a dataSource, or by the volumeName of a volume that has it."
	case hasClaims(old) && now.GroupKind == kinds.StatefulSet:
		remedy = "Keep the names of the StatefulSet and of its claim templates, or first deploy claims of the new names and copy the data to them."
	}
	if f.Message = subject + " empty. Its data stays behind, under the old name."; s.Left != nil {
		f.Message = fmt.Sprintf("%s %s. Its data stays behind in the %s.", subject, on, claimNames(s.Left))
	}
	f.Deletion = &change.Remedy{Protections: []change.Protection{{Text: remedy}}, Selector: s.Selector, EditSelector: s.Selector, Edited: subject + " empty"}
	f.Remedy = orAccept(*f.Deletion, "empty start")
	if old.ID != now.ID {
		f.Related = related([]*graph.Node{now}, now.String()+" takes its place")
	}
	for _, claim := range s.Left[:min(len(s.Left), maxRelated)] {
		f.Related = append(f.Related, lint.Related{Site: lint.Site{Node: claim, Place: s.Place}, Message: claim.String() + " stays, with the data"})
	}
	return f
}

// claimNames returns a phrase such as "claims data-db-0 and data-db-1".
func claimNames(claims []*graph.Node) string {
	if len(claims) == 1 {
		return "claim " + claims[0].Name
	}
	return "claims " + prose.Few(collect.Map(claims, func(claim *graph.Node) string { return claim.Name }), maxRelated)
}
