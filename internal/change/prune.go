package change

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// prune judges the objects that leave one app.
type prune struct {
	*comparison
	old, now *graph.App
	// switchesFirst is set when the app cannot see the objects go before it
	// sees its own new definition.
	switchesFirst bool
	// leaving and arriving index objects by what a rename leaves the same.
	leaving, arriving map[likeness][]*graph.Node
	// arrivingKinds holds the kinds that arrive: true if a name is unknown.
	arrivingKinds map[object.GroupKind]bool
	// namespaces are those in which the app still has objects.
	namespaces map[string]bool
}

// likeness is one trait that an object shares with its renamed self.
type likeness struct {
	object.GroupKind
	name, source string
	place        object.Place
}

func likenesses(g *graph.Graph, n *graph.Node) []likeness {
	traits := []likeness{byName(n)}
	for _, child := range g.Children(n) {
		traits = append(traits, likeness{GroupKind: n.GroupKind, source: child.Source})
	}
	if n.Origin.Archive != nil { // all are at the line that names the chart
		return append(traits, likeness{GroupKind: n.GroupKind, source: n.Origin.Template, place: n.Origin.Place})
	}
	if n.Origin.Pinned { // all are at the pin
		return traits
	}
	return append(traits, likeness{GroupKind: n.GroupKind, place: n.Origin.Place})
}

func (c *comparison) newPrune(old, now *graph.App, leaving, arriving []*graph.Node) *prune {
	byTrait := func(g *graph.Graph, nodes []*graph.Node) map[likeness][]*graph.Node {
		return collect.Index(nodes, func(n *graph.Node) []likeness { return likenesses(g, n) })
	}
	p := &prune{
		comparison: c, old: old, now: now, switchesFirst: c.seesDefinitionFirst(old),
		leaving: byTrait(c.before, leaving), arriving: byTrait(c.after, arriving),
		arrivingKinds: map[object.GroupKind]bool{},
		namespaces:    collect.Set(now.Nodes, func(n *graph.Node) string { return n.Namespace }),
	}
	for _, n := range arriving {
		p.arrivingKinds[n.GroupKind] = p.arrivingKinds[n.GroupKind] || n.Unknown(n.Namespace+n.Name)
	}
	return p
}

// seesDefinitionFirst reports whether an app's old definition would render
// nothing new from the new revision: its files are the same, or its folder is gone.
func (c *comparison) seesDefinitionFirst(app *graph.App) bool {
	if app.Definition == nil {
		return true
	}
	if now := c.successor[app]; now != nil && now.Definition != nil {
		if pin, moved := movedPin(app, now); moved { // a pin in the definition arrives with it
			return pin.Object == &now.Definition.Object
		}
	}
	if isSet(app) {
		return !slices.ContainsFunc(app.Files, c.files.changed) && !slices.ContainsFunc(app.Nodes, func(n *graph.Node) bool {
			return slices.ContainsFunc(c.before.Children(n), func(child *graph.App) bool { return c.files.gone(child.Source) })
		})
	}
	own := func(file string) bool { return file != app.Place.File || managesItself(app) }
	return !slices.ContainsFunc(app.Files, func(file string) bool { return own(file) && c.files.changed(file) }) ||
		c.files.gone(app.Source)
}

// mayBeRenamed reports whether a variable may hide that n arrives under its old name.
func (p *prune) mayBeRenamed(n *graph.Node) bool {
	unknown, arrives := p.arrivingKinds[n.GroupKind]
	return unknown || arrives && n.Unknown(n.Namespace+n.Name)
}

// renamed returns the one object that arrives in the place of n, or nil.
func (p *prune) renamed(n *graph.Node) *graph.Node {
	for _, trait := range likenesses(p.before, n) {
		if len(p.leaving[trait]) == 1 && len(p.arriving[trait]) == 1 {
			return p.arriving[trait][0]
		}
	}
	return nil
}

func (p *prune) judge(n *graph.Node) {
	if p.old.DiscoveredBy == graph.Snapshot || (p.old.DiscoveredBy == graph.Overlay || p.old.DiscoveredBy == graph.Loose) && p.movesOn(n) {
		return
	}
	verdict, likelihood := p.verdict(n)
	s := p.survivor(n)
	moves, tracked := s != nil && s.App != p.now, n.App.Deployer.Traits().TracksApplier
	switch {
	case !verdict.Deletes():
		if !moves {
			p.spared = append(p.spared, Entry{Node: n, Reason: verdict.Reason})
		}
		return
	case moves && p.handsOver(n, s, p.old):
		return
	case moves && tracked && verdict.Fate == deployer.DeletedOnCommand:
		return // by then, it is the other app's
	case moves && tracked:
		likelihood = likelihood.or(Likelihood{Race, fmt.Sprintf("It is a race, which is lost unless app %s applies it before app %s prunes it.", s.App.Name, p.old.Name)})
	}
	t := &trigger{
		node: n, reason: verdict.Reason, Likelihood: likelihood.or(p.deployed(n)).or(p.untilNewVersion(p.old, p.now)),
		pruned: p.before.Judge(n, deployer.Prune).Fate == deployer.Deleted,
	}
	t.edit, t.place = p.describe(n, s)
	p.blameBump(t, n)
	p.triggers = append(p.triggers, t)
}

// movesOn reports whether an object of an unclaimed app only goes to another
// folder, or is now part of another app.
func (p *prune) movesOn(n *graph.Node) bool {
	if p.old.DiscoveredBy == graph.Loose && p.files.exists(n.Origin.File) && !p.files.changed(n.Origin.File) {
		return true
	}
	return p.renamed(n) == nil && p.reappears(n)
}

// verdict says what the app does to n, whose markers are those of the base,
// with the switches that the app has at that moment.
func (p *prune) verdict(n *graph.Node) (deployer.Verdict, Likelihood) {
	was := p.except(n, onResume(p.old, p.before.Judge(n, deployer.Prune)))
	is := was
	if p.now.Deployer.Name() == p.old.Deployer.Name() && was.Fate != deployer.Kept {
		is = p.except(n, onResume(p.now, p.now.Deployer.Judge(&n.Object, deployer.Prune)))
		if is.Fate == deployer.Kept { // by a marker that the app never gets to apply to it
			is = was
		}
	}
	verdict, likelihood := is, Likelihood{}
	forgets := p.old.Deployer.Traits().KeepsInventory
	switch deletes := was.Fate == deployer.Deleted; {
	case p.switchesFirst || deletes == (is.Fate == deployer.Deleted):
	case deletes && managesItself(p.old):
		verdict = was
	case deletes:
		verdict, likelihood = was, Likelihood{Race, "This change also switches pruning off, but the app may read its files before it is told."}
	case forgets && managesItself(p.old) && !was.Deletes():
		verdict = was
	case forgets && !was.Deletes(): // Flux drops from its inventory what it does not prune
		likelihood = Likelihood{Race, "This change also switches pruning on, so it depends on whether the app is told before it reads its files."}
	}
	if verdict.Fate == deployer.DeletedOnCommand {
		likelihood = Likelihood{Possible, "It stays until someone gives that command."}
	} else if suspended(p.old) && suspended(p.now) {
		likelihood = likelihood.or(untilResumed(p.old))
	}
	return verdict, likelihood
}

func suspended(app *graph.App) bool {
	d := app.Definition
	return d != nil && (d.Get("spec", "suspend").IsTrue() || d.GroupKind == kinds.ResourceSet && d.Annotation(deployer.OperatorReconcileKey) == "disabled")
}

// onResume counts a prune that only waits for the app to be resumed as done,
// since the change that resumes it shows no removal.
func onResume(app *graph.App, v deployer.Verdict) deployer.Verdict {
	if v.Fate == deployer.DeletedOnCommand && suspended(app) {
		v.Fate = deployer.Deleted
	}
	return v
}

func untilResumed(app *graph.App) Likelihood {
	return Likelihood{Certain, fmt.Sprintf("The deletion waits while %s is suspended, and so does any protection.", app.Definition.ID)}
}

// except applies the exceptions that depend on what the app has left.
func (p *prune) except(n *graph.Node, v deployer.Verdict) deployer.Verdict {
	switch {
	case v.Unless == deployer.NothingLeft && !p.now.Partial && !slices.ContainsFunc(p.now.Nodes, isTarget):
		return deployer.Verdict{Fate: deployer.DeletedOnCommand, Reason: "an automated sync refuses to empty the app, but a manual one can"}
	case v.Unless == deployer.StillInUse && p.namespaces[n.Name]:
		return deployer.Verdict{Fate: deployer.Spared, Reason: "the app still has objects in it"}
	}
	return v
}

func isTarget(n *graph.Node) bool { return !n.Sync().Extraneous }

// describe says how n leaves the app, and where. s is n in the new revision.
func (p *prune) describe(n, s *graph.Node) (string, object.Place) {
	name := object.At("metadata", "name")
	say := func(format string, args ...any) string { return n.String() + " " + fmt.Sprintf(format, args...) }
	renamed := p.renamed(n)
	switch {
	case s != nil && s.App != p.now && !p.reappears(n):
		return say("leaves app %s, which shares it with app %s", p.old.Name, s.App.Name), object.Place{}
	case s != nil && s.App != p.now:
		return say("moves from app %s to app %s", p.old.Name, s.App.Name), s.Origin.Field(name)
	case s != nil && droppedByUpgrade(n, s):
		return say("is now rendered at an install, and not at an upgrade"), s.Origin.Field(name)
	case s != nil && s.Origin.InstallOnly:
		return say("moves to crds/, and so leaves the release"), s.Origin.Field(name)
	case s != nil && becomesExtraneous(n, s):
		return say("becomes a hook, and so leaves the objects that app %s syncs", p.old.Name), s.Origin.Field(object.At("metadata", "annotations"))
	case s != nil:
		return say("becomes a hook, and so leaves the release"), s.Origin.Field(object.AnnotationPath(deployer.HelmHookKey))
	case renamed == nil:
		if pin, moved := movedPin(p.old, p.now); moved {
			return say("leaves app %s, which now follows %s", p.old.Name, cmp.Or(pin.Version, "HEAD")), object.Place{}
		}
		return say("leaves app %s", p.old.Name), p.editedInputs(p.old, p.now)
	case renamed.Name != n.Name:
		return say("is renamed to %s", renamed.Name), p.renameAt(n, renamed, name)
	}
	return say("moves to namespace %s", renamed.Namespace), p.renameAt(n, renamed, object.At("metadata", "namespace"))
}

// namespaceFields are where a definition names the namespace of its app's objects.
var namespaceFields = []object.Path{object.At("spec", "targetNamespace"), object.At("spec", "destination", "namespace")}

// renameAt returns the field that gives n its new name or namespace, or nothing
// if only the files' differences can tell.
func (p *prune) renameAt(n, renamed *graph.Node, field object.Path) object.Place {
	if p.old.Definition != nil && p.now.Definition != nil {
		for _, target := range namespaceFields {
			if p.old.Definition.Body.At(target) != p.now.Definition.Body.At(target) {
				return p.fieldPlace(p.now.Definition, target)
			}
		}
	}
	if _, moved := movedPin(p.old, p.now); moved || n.Origin.Pinned {
		return object.Place{}
	}
	if p.files.changed(renamed.Origin.File) || n.Origin.Form == object.Generated {
		return renamed.Origin.Field(field)
	}
	return object.Place{}
}

// handsOver reports whether Flux has given n to the app of s by the time that
// the app actor prunes n, or prunes the definition of n's app.
func (c *comparison) handsOver(n, s *graph.Node, actor *graph.App) bool {
	ordered := n.App.Deployer.Traits().KeepsInventory && s.App.Deployer.Traits().KeepsInventory
	sync, now := s.Sync(), c.successor[actor]
	if !ordered || sync.Skipped || sync.CreateOnly || now == nil || s.App == c.successor[n.App] {
		return false
	}
	if now == s.App { // an app applies before it prunes
		return true
	}
	// An order that this change brings may reach the app too late.
	return waitsFor(now, s.App) && (waitsFor(actor, c.predecessor[s.App]) || c.seesDefinitionFirst(actor))
}

// waitsFor reports whether dependsOn leads from app to other.
func waitsFor(app, other *graph.App) bool {
	return collect.Walk(app.DependsOn, func(next *graph.App) []*graph.App { return next.DependsOn })[other]
}
