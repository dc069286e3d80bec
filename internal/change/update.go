package change

import (
	"fmt"
	"strings"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
)

// compareObjects finds the objects that stay, and that cannot be updated in place.
func (c *comparison) compareObjects() {
	for old := range c.before.Nodes() {
		switch now := c.survivor(old); {
		case now == nil || c.unsure[old.App] || old.FreshName || now.FreshName || old.App.DiscoveredBy == graph.Snapshot:
		case c.changesCluster(old.App, now.App): // it is created afresh
		case alternatives(old, now):
		default:
			c.compareObject(old, now)
		}
	}
}

// alternatives reports whether two objects are in different loose files, of which only one may be applied.
func alternatives(old, now *graph.Node) bool {
	return old.App.DiscoveredBy == graph.Loose && old.Origin.File != now.Origin.File
}

// compareObject finds whether updating an object replaces it, or is refused.
func (c *comparison) compareObject(old, now *graph.Node) {
	is := deployer.Update(now.App.Deployer, &old.Object, &now.Object)
	if old.Body == now.Body && is.Replace.When != deployer.ReplacedOnSync {
		return
	}
	was, asksForIt := old.Sync(), now.Sync().Replace.When == deployer.ReplacedOnSync
	replacedAsEver := was.Replace.When == deployer.ReplacedOnSync && (was.Hook != nil || asksForIt)
	if was.Skipped || was.Hook != nil && was.Hook.OnSuccess || replacedAsEver || is.Extraneous {
		return // there is no lasting object to update
	}
	replace := func(edit string, at object.Path, doubt Likelihood) {
		t := &trigger{
			node: old, edit: old.String() + " " + edit, reason: is.Replace.Reason, advice: is.Replace.Remedy,
			place: now.Origin.Field(at), Likelihood: c.deployed(old).or(doubt),
		}
		c.blameBump(t, old)
		c.triggers = append(c.triggers, t)
	}
	if is.Replace.When == deployer.ReplacedOnSync {
		replace("is replaced", is.Replace.Path, Likelihood{})
		return
	}
	applied := now.Object
	applied.Body = is.Live.Applied(old.Body, now.Body)
	refused, ok := refusal(&old.Object, &applied, old.App.Variables || now.App.Variables)
	if !ok {
		refused, ok = refusedGrowth(c.after, old, now, applied.Body)
	}
	if refused.Forbidden {
		is.Replace = deployer.Replace{}
	}
	switch {
	case !ok:
		c.scaleDown(old, now)
	case is.Replace.When == deployer.ReplacedOnConflict:
		replace(refused.Predicate(), refused.Path, refused.Doubt)
	case !is.AbsorbsImmutable() && is.Hook == nil:
		if old.Get("spec", "ttlSecondsAfterFinished").Exists() {
			refused.Doubt = refused.Doubt.or(Likelihood{Possible, "This happens only while its TTL has not yet removed the old Job."})
		}
		c.conflict(old, now, refused)
		c.afterRefusal(old, now, refused)
	}
}

// scaleDown finds the claims that a StatefulSet deletes with the replicas that it loses.
func (c *comparison) scaleDown(old, now *graph.Node) {
	for _, claim := range c.before.ScaledAway(old, now) {
		c.triggers = append(c.triggers, &trigger{
			node: claim, Likelihood: c.deployed(old), place: now.Origin.Field(object.At("spec", "replicas")),
			edit:   fmt.Sprintf("%s belongs to a replica that %s loses", claim.ID, old.ID),
			reason: "with whenScaled: Delete, the claim goes too",
			advice: "Set spec.persistentVolumeClaimRetentionPolicy.whenScaled to Retain; a keep annotation does not stop this.",
		})
	}
}

func (c *comparison) conflict(old, now *graph.Node, refused Refusal) {
	likelihood := c.deployed(old).or(refused.Doubt)
	if b, ok := c.bumpOf(old); ok {
		likelihood.Basis = strings.TrimSpace("This is as " + b.String() + ". " + likelihood.Basis)
	}
	c.Conflicts = append(c.Conflicts, Conflict{now, refused, likelihood, c.before.Data(old) != ""})
}
