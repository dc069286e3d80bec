package kustomize

import (
	"bytes"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

const (
	crdKind = "CustomResourceDefinition"
	// maxCachedNodes bounds the parsed files that a Builder keeps between builds.
	maxCachedNodes = 500_000
)

// manifests is the text of resources or patches, as kustomize reads it. Builds
// share it, and change only copies of its nodes.
type manifests struct {
	docs []document
	// size is the length of the text, and weight that of the nodes.
	size, weight int
	// blanked says that CRD schemas were left out.
	blanked bool
	// brokenJSON says that the text begins as a JSON list, and is only YAML.
	brokenJSON bool
	// problems are those of documents that were left out, and err is
	// reported at the entry.
	problems object.Batch
	err      error
}

// document is one object, with aliases expanded, or a JSON patch.
type document struct {
	node  *yaml.Node
	place object.Place
	// lacks names the first field that kustomize needs and does not find.
	lacks      string
	operations object.Value
}

type manifestKey struct {
	file string
	// whole asks for CRD schemas too.
	whole bool
}

func (b *Builder) parsed(key manifestKey) *manifests {
	return once(b, &b.manifests, key, func(b *Builder) *manifests {
		data, err := b.read(key.file)
		if err != nil {
			return &manifests{err: err}
		}
		m := parseFile(key, data)
		if b.manifestNodes.Add(int64(m.weight)) > maxCachedNodes {
			b.manifestNodes.Add(-int64(m.weight))
			b.manifests.Forget(key)
		}
		return m
	})
}

func parseFile(key manifestKey, data []byte) *manifests {
	short := data
	if !key.whole {
		short = yamlfile.BlankSchemas(data)
	}
	m := &manifests{size: len(data), blanked: !bytes.Equal(short, data), brokenJSON: isBrokenJSON(data)}
	broken := false
	file := yamlfile.Open(short)
	for i := range file.Docs {
		if node, err := file.Root(i); err == nil {
			if m.add(node, object.Place{File: key.file, Doc: i}); m.weight > maxWritten {
				return &manifests{weight: m.weight, err: fault("Split it.", "%q holds more than the limit of %d YAML nodes.", key.file, maxWritten)}
			}
			continue
		}
		if m.blanked {
			return parseFile(manifestKey{file: key.file, whole: true}, data)
		}
		broken = true
	}
	if broken {
		m.problems.Add(brokenDocuments(key.file, data))
	} else {
		m.checkText(key.file, data, file.Docs)
	}
	return m
}

// brokenDocuments says why some documents of a file do not parse.
func brokenDocuments(file string, data []byte) object.Batch {
	read := yamlfile.Read(file, data, yamlfile.Options{Included: true, KeepSchemas: true})
	broken := object.Batch{Gaps: read.Gaps, Faults: slices.DeleteFunc(read.Faults, func(f object.Fault) bool { return f.Place.Line == 0 })}
	if !hasProblems(broken) {
		fault("Correct its syntax.", "The file is neither YAML nor JSON.").addTo(&broken, object.Place{File: file})
	}
	return broken
}

// failingTheBuild recasts the faults of text that is no manifest.
func failingTheBuild(problems object.Batch) object.Batch {
	problems.Faults = slices.Clone(problems.Faults)
	for i := range problems.Faults {
		problems.Faults[i].Kind = object.RenderFailed
	}
	return problems
}

// parseInline reads the YAML in the string at at.
func parseInline(text string, at object.Place) *manifests {
	m := &manifests{size: len(text), brokenJSON: isBrokenJSON([]byte(strings.TrimSpace(text)))}
	docs := yamlfile.Parse([]byte(text)).Docs
	for i, doc := range docs {
		place := at
		if len(docs) > 1 {
			place = at.Below(object.At().Index(i))
		}
		if doc.Err != nil {
			fault("Correct its syntax.", "The inline YAML cannot be read: its %v.", doc.Err).addTo(&m.problems, at)
		} else {
			m.add(doc.Node, place)
		}
	}
	return m
}

func (m *manifests) add(node *yaml.Node, at object.Place) {
	var err error
	root := yaml.NewRNode(node)
	switch {
	case root.IsNilOrEmpty():
	case node.Kind == yaml.SequenceNode:
		doc := document{node: node, place: at, lacks: "kind"}
		doc.operations, err = yamlfile.Value(node)
		m.docs = append(m.docs, doc)
	default:
		if hasAliases := dropComments(node); hasAliases {
			err = guarded(root.DeAnchor)
		}
		if err == nil {
			checkKeys(node, at, &m.problems)
			m.addObject(root, at)
		}
	}
	if err != nil {
		explain(err, "The document's keys or aliases cannot be read").addTo(&m.problems, at)
	}
}

func (m *manifests) addObject(root *yaml.RNode, at object.Place) {
	kind := scalarAt(root, "kind")
	if items := root.Field("items"); strings.HasSuffix(kind, "List") && items != nil {
		for i, node := range items.Value.Content() {
			if item := yaml.NewRNode(node); !item.IsNilOrEmpty() {
				m.addObject(item, at.Below(object.At("items").Index(i)))
			}
		}
		return
	}
	doc := document{node: root.YNode(), place: at}
	name := scalarAt(root, "metadata", "name")
	if kind == "" {
		doc.lacks = "kind"
	} else if name == "" {
		doc.lacks = "metadata.name"
	}
	const sealed = "ENC["
	if root.Field("sops") != nil && (doc.lacks != "" || strings.HasPrefix(kind, sealed) || strings.HasPrefix(name, sealed)) {
		m.err = encrypted(at.File)
		return
	}
	m.docs = append(m.docs, doc)
	m.weight += weigh(doc.node)
}

func encrypted(file string) problem {
	return gap("%q is encrypted with SOPS, so what it holds is unknown.", file)
}

// dropComments removes what kustomize would take for schema hints, and reports
// whether there is an alias or a merge key below n.
func dropComments(n *yaml.Node) (hasAliases bool) {
	n.HeadComment, n.LineComment, n.FootComment = "", "", ""
	hasAliases = n.Kind == yaml.AliasNode || n.Tag == yaml.MergeTag
	for _, child := range n.Content {
		hasAliases = dropComments(child) || hasAliases
	}
	return hasAliases
}
