package change

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/deletion"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/prose"
)

// Protection stops one cause of a deletion.
type Protection struct {
	// Edits, made to Node in the base, are the protection. There are none if it
	// takes more than that, such as a command or another change.
	Node  *graph.Node
	Edits []object.Edit
	// Text says what to do: in a clause if there are Edits, and else in a sentence.
	Text string
}

// Advice says in sentences how to make the change without the harm.
func (r Remedy) Advice() string {
	var first, sentences []string
	if r.Own != "" {
		sentences = append(sentences, r.Own, "Or keep the object.")
	}
	for _, p := range r.Protections {
		if len(p.Edits) > 0 {
			first = append(first, p.Text)
		} else {
			sentences = append(sentences, p.Text)
		}
	}
	if how := strings.Join(collect.Distinct(first), ", also "); how != "" {
		if r.Instead != nil {
			how += ", or " + r.Instead.Text
		}
		sentences = append(sentences, "Use two commits, since only protection that is already deployed counts. First "+
			how+", and let that deploy. Then make this change.")
	}
	return prose.Join(" ", append(collect.Distinct(sentences), r.Caveat)...)
}

// calledFor returns the deletion at which to stop f. A marker stops only a
// deployer's own call, so that is one which gets such a call.
func calledFor(f *fate) *fate {
	called := f
	for called.parent != nil && called.Via != deletion.ViaTeardown {
		called = called.parent
	}
	// An app that goes with a Namespace or a CRD is better saved there, and the others with it.
	for link := called; link.parent != nil; link = link.parent {
		if link.Via != deletion.ViaTeardown {
			return calledFor(link.parent)
		}
	}
	return called
}

// marking returns the protection that keeps n from its deployer.
func marking(n *graph.Node, nameApp bool) Protection {
	keep, name := n.App.Deployer.Keep(&n.Object), n.String()
	if nameApp {
		name += " in app " + n.App.Name
	}
	if keep.Obstacle != "" || len(keep.Edits) == 0 {
		return Protection{Node: n, Text: fmt.Sprintf("Protect %s first, in a commit of its own. %s", name, keep.Remedy)}
	}
	text := fmt.Sprintf("add %s to %s", keep.Marker, name)
	if p := n.App.Packaging; p != nil && slices.Contains(p.Unsent, n) {
		text = "give chart " + n.App.Release.Chart + " a new version"
	} else if p != nil {
		text += " in a new version of its chart"
	}
	switch setting, d := n.SettingFor(keep.Edits), n.App.Definition; {
	case setting != nil:
		text = fmt.Sprintf("set %s in the values of app %s", setting, n.App.Name)
	case n.Origin.Archive != nil && d != nil && d.GroupKind == kinds.HelmRelease:
		text += " with a patch under postRenderers"
	case n.Origin.Form == object.Generated && n.Origin.Kustomization != "":
		text += " with a patch in " + n.Origin.Kustomization
	case n.Origin.Pinned:
		text += ", in a revision that the pin then moves to"
	}
	return Protection{n, keep.Edits, text}
}

// protect returns the protections that together save f's object, and its
// deletions by the causes beside f's own. It stops one cause at a time, and
// plays the deletion again until the object stays.
func (c *comparison) protect(f *fate) (protections []Protection, others []*fate) {
	s := stops{triggers: c.reaching(f)}
	for next := f; next != nil; next = c.replay(s)[placed(f.Node)] {
		if next != f {
			others = append(others, next)
		}
		called := calledFor(next)
		n := called.Node
		if t := called.trigger; called.parent == nil && t.advice != "" {
			protections = append(protections, Protection{Node: n, Text: t.advice})
			s.triggers = slices.DeleteFunc(slices.Clone(s.triggers), func(other *trigger) bool { return other == t })
			continue
		}
		if n == f.Node && s.kind != n.GroupKind {
			s.kind = n.GroupKind
		} else {
			s.marked = append(s.marked, n)
		}
		// One edit serves all the apps that render one manifest.
		otherManifest := func(p Protection) bool { return p.Node.ID == n.ID && p.Node.Origin.Place != n.Origin.Place }
		protections = append(protections, marking(n, slices.ContainsFunc(protections, otherManifest)))
	}
	return protections, others
}

// instead returns the way to orphan an app's objects, if that is as good as the one marker.
func instead(f *fate, protections []Protection) *Protection {
	called := calledFor(f)
	// Suspending a HelmRelease is no way to keep one object, and does not stop a reinstall.
	if orphan, ok := orphaning(called.Node.App); ok && called.Via == deletion.ViaTeardown && orphan.Node.GroupKind != kinds.HelmRelease &&
		len(protections) == 1 && len(protections[0].Edits) > 0 {
		return &orphan
	}
	return nil
}

// namespaceProtections returns what saves the Namespaces of an app's unseen objects.
func (c *comparison) namespaceProtections(app *graph.App) (protections []Protection) {
	for _, name := range app.UnseenNamespaces() {
		for _, namespace := range c.before.ClusterOf(app).Find(kinds.NamespaceID(name)) {
			if f := c.fates[namespace]; f != nil {
				more, _ := c.protect(f)
				protections = append(protections, more...)
			}
		}
	}
	return protections
}

var (
	preserveField      = object.At("spec", "syncPolicy", "preserveResourcesOnDeletion")
	templateFinalizers = object.At("spec", "template", "metadata", "finalizers")
)

// orphaning returns the way to make an app leave all of its objects when its
// definition is deleted, if there is one.
func orphaning(app *graph.App) (Protection, bool) {
	d := app.Definition
	if d == nil {
		return Protection{}, false
	}
	if isSet(d.App) {
		d = d.App.Definition
	}
	set := func(key string, v object.Value) (Protection, bool) {
		return Protection{d, []object.Edit{object.Set(object.At("spec", key), v)}, fmt.Sprintf("set %s: %s on %s", key, v.Text(), d.ID)}, true
	}
	annotate := func(key, value string) (Protection, bool) {
		return Protection{d, []object.Edit{object.Set(object.AnnotationPath(key), object.String(value))}, fmt.Sprintf("add the annotation %s: %q to %s", key, value, d.ID)}, true
	}
	withoutCascade := func(list object.Path) (edits []object.Edit) {
		for i, name := range slices.Backward(d.Body.At(list).Slice()) {
			if isCascade(name.Str()) {
				edits = append(edits, object.Remove(list.Index(i)))
			}
		}
		return edits
	}
	switch d.GroupKind {
	case kinds.Kustomization:
		return set("deletionPolicy", object.String("Orphan"))
	case kinds.HelmRelease:
		return set("suspend", object.Bool(true))
	case kinds.ResourceSet:
		return annotate(deployer.OperatorReconcileKey, "disabled")
	case kinds.HelmChart:
		return annotate(deployer.K3sUnmanagedKey, "true")
	case kinds.Application:
		edits := withoutCascade(object.At("metadata", "finalizers"))
		return Protection{d, edits, fmt.Sprintf("remove the resources finalizer from %s", d.ID)}, len(edits) > 0
	case kinds.ApplicationSet:
		edits := append(withoutCascade(templateFinalizers), object.Set(preserveField, object.Bool(true)))
		return Protection{d, edits, fmt.Sprintf("set preserveResourcesOnDeletion on %s, with no finalizer in its template", d.ID)}, true
	}
	return Protection{}, false
}
