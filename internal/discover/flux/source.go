package flux

import (
	"cmp"
	"path"
	"slices"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/discover/tool"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/resolve"
)

// source is what a sourceRef leads to.
type source struct {
	resolve.Ref
	kind, namespace string
	// spec is empty if the repository does not define the source.
	spec object.Value
	// generator is set, alone, for an artifact of an ArtifactGenerator.
	generator *generated
}

// sourceOf returns the source that exists once o is deployed, if any.
func sourceOf(o *object.Object) (*object.Object, bool) {
	if o.GroupKind == instanceKind {
		return instanceSource(o), true
	}
	return o, o.Group == sourceGroup || o.GroupKind == generatorKind
}

// instanceSource returns the source that the Flux Operator makes of spec.sync.
func instanceSource(instance *object.Object) *object.Object {
	sync := instance.Get("spec", "sync")
	spec := sync.Pick("url").With("ref", sync.Get("ref").Below("name"))
	return &object.Object{
		Origin: object.Origin{Place: instance.Origin.Field(object.At("spec", "sync", "ref")), Form: object.Generated, Pinned: instance.Origin.Pinned},
		ID: object.ID{
			GroupKind: object.GroupKind{Group: sourceGroup, Kind: cmp.Or(sync.Get("kind").Str(), gitRepository)},
			Namespace: instance.Namespace, Name: cmp.Or(sync.Get("name").Str(), instance.Namespace, systemNamespace),
		},
		Body: spec.Below("spec"),
	}
}

// writtenSources indexes the sources in all files by kind and name, without repeats.
var writtenSources = tool.Analysis(func(r *tool.Repository) map[tool.Reference][]*object.Object {
	type variant struct {
		object.ID
		address, shape object.Value
	}
	sources := collect.Filter(r.Written, func(o *object.Object) bool { return o.Group == sourceGroup })
	sources = collect.DistinctBy(sources, func(o *object.Object) variant { return variant{o.ID, address(o), shape(o.Get("spec"))} })
	return collect.Index(sources, func(o *object.Object) []tool.Reference { return []tool.Reference{{Kind: o.Kind, Name: o.Name}} })
})

func address(source *object.Object) object.Value { return source.Get("spec").Pick("url", "chart") }

// findSource also looks in files that no app of the cluster deploys, since a
// source is often applied by hand. Those must agree on what it is.
func findSource(d *tool.Definition, kind, namespace, name string) *object.Object {
	if o := d.Find(kind, namespace, name); o != nil {
		return o
	}
	candidates := slices.DeleteFunc(slices.Clone(writtenSources(d.Repository)[tool.Reference{Kind: kind, Name: name}]), func(o *object.Object) bool {
		return o.Namespace != "" && namespace != "" && o.Namespace != namespace
	})
	if len(candidates) == 0 || slices.ContainsFunc(candidates, func(o *object.Object) bool { return address(o) != address(candidates[0]) }) {
		return nil
	}
	o := *candidates[0]
	if !slices.ContainsFunc(candidates, func(other *object.Object) bool { return shape(other.Get("spec")) != shape(o.Get("spec")) }) {
		return candidates[0]
	}
	for key := range shape(o.Get("spec")).Entries() { // it may be another cluster's
		o.Body = o.Body.With("spec", o.Get("spec").Without(key))
	}
	return &o
}

// nameOf returns a source, as far as its kind and name alone say.
func nameOf(kind, namespace, name string) resolve.Ref {
	ref := resolve.Ref{Name: path.Join(kind, namespace, name), Bootstrap: name == systemNamespace}
	if kind != gitRepository {
		ref.Kind = resolve.Artifact
	}
	return ref
}

// asks returns the path that an object takes from a source, and the URL that it gives for one.
func asks(o *object.Object) []resolve.Ref {
	switch spec := o.Get("spec"); {
	case o.GroupKind == kinds.Kustomization:
		from := spec.Get("sourceRef")
		ref := nameOf(from.Get("kind").Str(), cmp.Or(from.Get("namespace").Str(), o.Namespace), from.Get("name").Str())
		ref.Path = repo.FromRoot(spec.Get("path").Text())
		return []resolve.Ref{ref}
	case o.GroupKind == instanceKind && spec.Get("sync").Exists():
		from := instanceSource(o)
		ref := nameOf(from.Kind, from.Namespace, from.Name)
		ref.Path, ref.Bootstrap = repo.FromRoot(spec.Get("sync", "path").Text()), true
		return []resolve.Ref{{URL: spec.Get("sync", "url").Str()}, ref}
	}
	return []resolve.Ref{{URL: o.Get("spec", "url").Str()}}
}

// sourceAt follows a sourceRef.
func sourceAt(d *tool.Definition, ref object.Value, namespace string) source {
	kind, name := ref.Get("kind").Str(), ref.Get("name").Str()
	namespace, missed := cmp.Or(ref.Get("namespace").Str(), namespace), d.Missed
	if kind == externalArtifact {
		if g := findGenerated(d, namespace, name); g != nil {
			return source{generator: g}
		}
	}
	if o := findSource(d, kind, namespace, name); o != nil {
		return describeSource(o, namespace)
	}
	// The bootstrap's source is often kept out of Git: nothing waits for it.
	d.Missed = missed || name != systemNamespace
	s := source{Ref: nameOf(kind, namespace, name), kind: kind}
	s.Shown = "the " + kind + " " + name + " that the repository does not define"
	return s
}

// The keys of spec.ref that name a revision, in Flux's order of precedence, and how each is read.
var (
	gitKeys      = []string{"commit", "name", "tag", "semver", "branch"}
	artifactKeys = []string{"name", "semver", "tag"}
	pins         = map[string]resolve.Pin{"tag": resolve.Tag, "semver": resolve.Range, "branch": resolve.Branch}
)

// describeSource takes the namespace, which the source's file may lack.
func describeSource(o *object.Object, namespace string) source {
	spec := o.Get("spec")
	s := source{Ref: nameOf(o.Kind, namespace, o.Name), kind: o.Kind, namespace: namespace, spec: spec}
	s.URL, s.Object, s.Upstream = spec.Get("url").Str(), o, upstreamOf(o)
	keys := gitKeys
	if s.Kind == resolve.Artifact {
		s.Shown, keys = "the "+o.Kind+" "+cmp.Or(resolve.DisplayURL(s.URL), o.Name), artifactKeys
	}
	for _, key := range slices.Backward(keys) {
		if version := spec.Get("ref", key).Text(); version != "" {
			s.Version, s.Pin = version, pins[key]
		}
	}
	return s
}
