package kustomize

import (
	"cmp"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/api/builtins" //nolint:staticcheck // the only export of the transformers
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// finish does what kustomize leaves until every layer has run, and returns the
// objects. It uses up the set.
func (l *layer) finish() []object.Object {
	hash := builtins.NewHashTransformerPlugin()
	_ = configure(hash, object.Value{}, l.noFiles()) // it has no settings
	unhashed := map[resid.ResId]bool{}
	for _, it := range l.set.items {
		if it.res.NeedHashSuffix() {
			// Their hashes would hide from duplicate-object that two are one.
			if unhashed[it.id()] && !l.set.mayLack {
				l.report(it.origin.Place, fault("Give one another name, or behavior: merge.", "%s is generated twice, which kustomize refuses.", it))
			}
			unhashed[it.id()] = true
			if err := l.change(it, rewriting, hash.Transform); err != nil {
				l.failed(it.origin.Place, explain(err, "The name of "+it.String()+" cannot be hashed"))
			}
		}
	}
	l.followRenames()
	l.substituteVars()

	var objects []object.Object
	for _, it := range l.set.items {
		if l.halted() {
			return nil
		}
		dropSchemas(it.res)
		o, ok := l.objectOf(it, it.res, buildAnnotations)
		switch local := o.Get("metadata", "annotations", konfig.IgnoredByKustomizeAnnotation); {
		case !ok || local.Exists() && local.Str() != "false":
		case o.APIVersion() == "":
			l.absorb(object.Batch{Faults: []object.Fault{{
				Kind: object.InvalidManifest, Place: o.Origin.Place,
				Message: it.String() + " has no apiVersion, so kubectl rejects it.", Remedy: "Add its apiVersion.",
			}}})
		default:
			objects = append(objects, o)
		}
	}
	return objects
}

// dropSchemas makes a CRD the same whether or not its schemas had to be read.
func dropSchemas(res *resource.Resource) {
	if res.GetKind() == crdKind {
		visitKeys(res.YNode(), []string{"openAPIV3Schema"}, func(schema *yaml.Node) { *schema = *yaml.MakeNullNode().YNode() })
	}
}

// buildAnnotations are kustomize's notes on an object, which it does not print.
var buildAnnotations = append([]string{"config.kubernetes.io/origin", "alpha.config.kubernetes.io/transformations"}, resource.BuildAnnotations...)

// snapshot returns an object as it is in the middle of the build.
func (b *build) snapshot(it *item) (object.Object, bool) {
	return b.objectOf(it, it.res.DeepCopy(), buildAnnotations)
}

// objectOf returns what kubectl would read if kustomize printed res less some annotations. It changes res.
func (b *build) objectOf(it *item, res *resource.Resource, dropped []string) (o object.Object, ok bool) {
	var body object.Value
	err := guarded(func() (err error) {
		// Setting the annotations also turns each into a string, as kustomize does.
		annotations := res.GetAnnotations()
		for _, key := range dropped {
			delete(annotations, key)
		}
		if err := res.SetAnnotations(annotations); err != nil {
			return err
		}
		if key := settle(res.YNode()); key != "" {
			b.report(it.origin.Place, fault("Remove one of the two.", "%s has the key %q twice in one map, which kustomize refuses.", it, key))
		}
		body, err = yamlfile.Value(res.YNode())
		return err
	})
	if err != nil {
		b.report(it.origin.Place, explain(err, it.String()+" cannot be written out"))
		return o, false
	}
	o = object.New(body, it.origin)
	o.Namespace, o.FreshName, o.Variation = cmp.Or(o.Namespace, it.landsIn), o.FreshName || it.freshName, it.variation
	return o, true
}

// settle rewrites the scalars below n so that kubectl, which reads YAML 1.1, takes
// them as kustomize does: yes is a string, and a date is a time. It returns a key
// that is repeated in a map, if there is one.
func settle(n *yaml.Node) (repeated string) {
	if n.Kind == yaml.ScalarNode {
		settleScalar(n)
		return ""
	}
	keys := map[string]bool{}
	for i, child := range n.Content {
		if n.Kind != yaml.MappingNode || i%2 == 1 {
			repeated = cmp.Or(repeated, settle(child))
			continue
		}
		if keys[child.Value] {
			repeated = cmp.Or(repeated, child.Value)
		}
		keys[child.Value] = true
		quote(child)
	}
	return repeated
}

func settleScalar(n *yaml.Node) {
	if n.Style&yaml.FoldedStyle != 0 { // printing adds line ends to some folded text
		if printed, err := yaml.Marshal(n); err == nil {
			_ = yaml.Unmarshal(printed, &n.Value) // or it stays as written
		}
	}
	if n.Tag == yaml.NodeTagString {
		quote(n)
		return
	}
	if n.Style&yaml.TaggedStyle != 0 {
		return
	}
	plain := yaml.Node{Kind: yaml.ScalarNode, Value: n.Value}
	tag := plain.ShortTag()
	// A patch keeps the quotes of the value that it replaces.
	quoted := n.Style&^yaml.FlowStyle != 0 && (n.Tag == "" || n.Tag == tag)
	var moment time.Time
	switch {
	case quoted || tag == yaml.NodeTagString || strings.Contains(n.Value, "\n"):
		quote(n)
	case tag == "!!timestamp" && plain.Decode(&moment) == nil:
		n.Value = moment.Format(time.RFC3339Nano)
		quote(n)
	default:
		n.Tag, n.Style = tag, 0
	}
}

func quote(n *yaml.Node) { n.Tag, n.Style = yaml.NodeTagString, yaml.DoubleQuotedStyle }
