package change

import (
	"fmt"
	"path"
	"slices"

	"github.com/prunelint/prunelint/internal/deletion"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/repo"
)

// uninstallRelease adds the trigger of a HelmRelease that stays and uninstalls its release.
// That differs from a teardown in two ways. A suspended one does it once it is resumed.
// And it looks for the objects that name no namespace in the new target namespace.
func (c *comparison) uninstallRelease(t *trigger, now *graph.App) {
	c.triggers = append(c.triggers, t)
	old := t.app
	moves := differ(old.Release.Namespace, now.Release.Namespace)
	if t.waits = moves || suspended(old); !t.waits {
		return
	}
	if suspended(old) {
		t.Likelihood = t.or(untilResumed(old))
	}
	for _, n := range old.Nodes {
		v, own := deployer.Default(old.Deployer.Name()).Judge(&n.Object, deployer.Teardown), *t
		if declared := c.before.Judge(n, deployer.Teardown); declared.Fate == deployer.Kept {
			v = declared
		}
		own.node, own.reason = n, v.Reason
		switch {
		case !v.Deletes():
			if c.survivor(n) == nil {
				c.spared = append(c.spared, Entry{Node: n, Reason: v.Reason})
			}
		case !moves || n.Namespace == "" || n.Get("metadata", "namespace").Text() != "":
			c.triggers = append(c.triggers, &own)
		default:
			c.spared = append(c.spared, Entry{Node: n, Reason: "its template names no namespace, so the uninstall looks for it in " + now.Release.Namespace + " and leaves it behind"})
			for _, other := range c.before.ClusterOf(old).Find(object.ID{GroupKind: n.GroupKind, Namespace: now.Release.Namespace, Name: n.Name}) {
				mistaken := own
				mistaken.node, mistaken.reason = other, "the uninstall takes it for the release's own, whose template names no namespace"
				mistaken.advice = fmt.Sprintf("Give the chart's %s another name first, or choose another namespace; a keep annotation on %s does not stop this.", n.Kind, other.ID)
				c.triggers = append(c.triggers, &mistaken)
			}
		}
	}
}

// afterRefusal adds what follows when an update is refused and the object's deployer does not
// replace it: the uninstall of its release, or a replacement by a switch that the change
// turns off too late.
func (c *comparison) afterRefusal(old, now *graph.Node, refused Refusal) {
	const late = "This change also turns that off, but the app may read its files before it is told."
	if c.successor[old.App] != now.App || old.App.Definition == nil {
		return
	}
	edit := old.String() + " " + refused.Predicate()
	t := &trigger{place: now.Origin.Field(refused.Path), Likelihood: c.deployed(old).or(c.untilNewVersion(old.App, now.App)).or(refused.Doubt)}
	stale, reinstalls := !c.seesDefinitionFirst(old.App), now.App.Deployer.Traits().Reinstalls
	switch replace := old.App.Deployer.Sync(&now.Object).Replace; {
	case old.Origin.InstallOnly:
	case reinstalls || stale && old.App.Deployer.Traits().Reinstalls:
		if slices.ContainsFunc(c.triggers, func(other *trigger) bool {
			return other.app == old.App && other.node == nil && other.Certainty <= t.Certainty
		}) {
			return
		}
		if !reinstalls {
			t.Likelihood = t.or(Likelihood{Race, late})
		}
		t.app, t.edit = old.App, fmt.Sprintf("%s, so the upgrade fails, and %s remedies that by an uninstall", edit, old.App.Definition.ID)
		t.advice = "Undo the edit, or first deploy a commit that sets upgrade.remediation.strategy to rollback."
		c.uninstallRelease(t, now.App)
	case stale && old.App.Deployer.Traits().KeepsInventory && replace.When == deployer.ReplacedOnConflict && !refused.Forbidden:
		t.node, t.edit, t.reason, t.Likelihood = old, edit, replace.Reason, t.or(Likelihood{Race, late})
		t.advice = "Remove spec.force in a commit of its own, and let that deploy; a keep annotation does not stop a replacement."
		c.triggers = append(c.triggers, t)
	}
}

// preservesValues is the switch that keeps in a release the values that leave its HelmRelease.
var preservesValues = object.At("spec", "upgrade", "preserveValues")

// noteDroppedValues adds a Loss for a release that ceases to preserve values, since only the
// cluster knows which it has gathered.
func (c *comparison) noteDroppedValues(old, now *graph.App) {
	if was, is := old.Definition, now.Definition; was != nil && is != nil && was.GroupKind == kinds.HelmRelease &&
		was.Body.At(preservesValues).IsTrue() && !is.Body.At(preservesValues).IsTrue() {
		edit, place := "app "+now.Name+" no longer has preserveValues, so it drops the values that left Git earlier", c.fieldPlace(is, preservesValues)
		c.gap(now, place, "%s, and what that deletes is not checked", edit).Told = true
		likelihood := Likelihood{Certain, "Compare with helm get values, and put back in Git those that are still needed."}
		c.noteUnseen(old, edit, place, likelihood.or(c.deployed(was)))
	}
}

// withAccount says so if a Flux app's teardown deletes as a ServiceAccount whose rights are in doubt.
func (c *comparison) withAccount(e deletion.Effect) Likelihood {
	d := e.Node.App.Definition
	if e.Via != deletion.ViaTeardown || d == nil || d.GroupKind != kinds.HelmRelease && d.GroupKind != kinds.Kustomization || c.survivor(d) != nil {
		return Likelihood{}
	}
	account, ok := deletion.Account(d)
	if !ok {
		return Likelihood{}
	}
	cluster := c.before.ClusterOf(d.App)
	bindings := deletion.Bindings(cluster, account)
	switch stays := func(n *graph.Node) bool { return c.survivor(n) != nil }; {
	case len(cluster.Find(account)) == 0:
		return Likelihood{Certain, fmt.Sprintf("This assumes that %s exists; without it, the object is left behind.", account)}
	case len(bindings) > 0 && !slices.ContainsFunc(bindings, stays):
		return Likelihood{Race, fmt.Sprintf("It is a race: Flux deletes as %s, which loses its rights in this change, so the object is often left behind instead.", account)}
	}
	return Likelihood{}
}

// goesUnnoticed reports whether s, the new version of a deleted object, is in another release that
// already had it. Helm creates it again only at the next upgrade of that.
func (c *comparison) goesUnnoticed(deleted, s *graph.Node) bool {
	holder := c.predecessor[s.App]
	if holder == nil || holder == deleted.App || !s.App.Deployer.Traits().KeepsRelease || releaseOf(holder) == releaseOf(deleted.App) {
		return false
	}
	helm, known := s.App.Definition != nil, slices.ContainsFunc(holder.Nodes, func(n *graph.Node) bool { return n.ID == deleted.ID })
	return helm && known && !c.touches(holder, s.App) && s.App.Definition.Get("spec", "driftDetection", "mode").Str() != "enabled"
}

// leftOut returns the edit that takes the unchanged file of n out of a Flux source's artifact.
func (c *comparison) leftOut(n *graph.Node, now *graph.App) (object.Place, bool) {
	file, d := n.Origin.File, now.Definition
	if d == nil || d.GroupKind != kinds.HelmRelease && d.GroupKind != kinds.Kustomization || !c.files.exists(file) || c.files.changed(file) || slices.Contains(now.Files, file) {
		return object.Place{}, false
	}
	for i, is := range now.Checkouts[:min(len(now.Checkouts), len(n.App.Checkouts))] {
		for _, key := range []string{"ignore", "sparseCheckout", "include", "prefix"} {
			if was := n.App.Checkouts[i].Object; was != nil && is.Object != nil && was.Get("spec", key) != is.Object.Get("spec", key) {
				return c.fieldPlace(&graph.Node{Object: *is.Object}, object.At("spec", key)), true
			}
		}
	}
	for dir := range repo.Above(file) {
		if list := path.Join(dir, ".sourceignore"); c.files.exists(list) && c.files.changed(list) {
			return object.Place{File: list, Line: c.files.edit(list).first}, true
		}
	}
	return object.Place{}, false
}
