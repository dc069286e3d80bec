package kustomize

import (
	"bytes"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/source"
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
	// problems are those of documents that were left out, and err is that of the whole.
	problems object.Batch
	err      error
}

// document is one object, with aliases expanded, or a JSON patch.
type document struct {
	node   *yaml.Node
	place  object.Place
	weight int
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
	return b.manifests.get(key, func() *manifests {
		data, err := b.read(key.file)
		if err != nil {
			return &manifests{err: err}
		}
		m := parseFile(key, data)
		if b.manifestNodes.Add(int64(m.weight)) > maxCachedNodes {
			b.manifestNodes.Add(-int64(m.weight))
			b.manifests.forget(key)
		}
		return m
	})
}

func parseFile(key manifestKey, data []byte) *manifests {
	short := data
	if !key.whole {
		short = source.BlankSchemas(data)
	}
	m := &manifests{size: len(data), blanked: !bytes.Equal(short, data)}
	broken := false
	for i, doc := range source.Parse(short).Docs {
		if doc.Err == nil {
			m.add(doc.Node, object.Place{File: key.file, Doc: i})
			continue
		}
		if m.blanked {
			return parseFile(manifestKey{file: key.file, whole: true}, data)
		}
		broken = true
	}
	if broken {
		m.problems.Add(brokenDocuments(key.file, data))
	}
	return m
}

// brokenDocuments says why some documents of a file do not parse.
func brokenDocuments(file string, data []byte) object.Batch {
	read := source.Read(file, data, source.Options{Included: true, KeepSchemas: true})
	broken := object.Batch{Gaps: read.Gaps, Faults: slices.DeleteFunc(read.Faults, func(f object.Fault) bool { return f.Place.Line == 0 })}
	if !hasProblems(broken) {
		fault("Correct its syntax.", "The file is neither YAML nor JSON.").addTo(&broken, object.Place{File: file})
	}
	return broken
}

// parseInline reads the YAML in the string at at.
func parseInline(text string, at object.Place) *manifests {
	m := &manifests{size: len(text)}
	docs := source.Parse([]byte(text)).Docs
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
		doc.operations, err = source.Value(node)
		m.docs = append(m.docs, doc)
	default:
		if hasAliases := dropComments(node); hasAliases {
			err = guarded(root.DeAnchor)
		}
		if err == nil {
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
	doc := document{node: root.YNode(), place: at, weight: weigh(root.YNode())}
	name := metadataAt(root, "name")
	if kind == "" {
		doc.lacks = "kind"
	} else if name == "" {
		doc.lacks = "metadata.name"
	}
	const sealed = "ENC["
	if root.Field("sops") != nil && (doc.lacks != "" || strings.HasPrefix(kind, sealed) || strings.HasPrefix(name, sealed)) {
		encrypted(at.File).addTo(&m.problems, at)
		return
	}
	m.docs = append(m.docs, doc)
	m.weight += doc.weight
}

func encrypted(file string) problem {
	return gap("%q is encrypted with SOPS, so what it holds is unknown.", file)
}

func metadataAt(root *yaml.RNode, key string) string {
	if metadata := root.Field("metadata"); metadata != nil {
		return scalarAt(metadata.Value, key)
	}
	return ""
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

// takeProblems reports what is wrong with text that the entry at at names.
func (l *layer) takeProblems(m *manifests, at object.Place) (found bool) {
	if m.err != nil {
		l.lose(at, m.err)
	}
	return l.lack(m.problems) || m.err != nil
}

func (l *layer) addFile(e entry[string]) {
	file, err := l.open(e.value, e.at)
	if err != nil {
		l.lose(e.at, err)
		return
	}
	m := l.parsed(manifestKey{file, l.wholeFiles[file]})
	if m.blanked {
		l.blanked[file] = true
	}
	if l.reads[file] > 1 {
		l.grow(m.weight)
	} else {
		l.grow(m.weight - m.size)
	}
	l.addManifests(m, e.at)
}

func (l *layer) addManifests(m *manifests, at object.Place) {
	l.takeProblems(m, at)
	for _, doc := range m.docs {
		if l.halted() {
			return
		}
		res := newResource(yaml.CopyYNode(doc.node))
		switch {
		case doc.lacks == "" || doc.lacks != "kind" && l.set.ofConfigs:
		case metadataAt(&res.RNode, "generateName") != "" && doc.lacks != "kind":
			l.report(doc.place, fault("Give it a name.", "The %s has only a generateName, which kustomize refuses.", res.GetKind()))
		default:
			l.lose(doc.place, fault("Add it, or take the file out of the kustomization.", "The document has no %s, which kustomize needs.", doc.lacks))
			continue
		}
		l.set.items = append(l.set.items, &item{res: res, origin: object.Origin{Place: doc.place, Kustomization: l.file}})
	}
}

// needSchemas starts the build again if a step may have failed on these objects
// only because their schemas were left out.
func (b *build) needSchemas(items []*item) (again bool) {
	for _, it := range items {
		if file := it.origin.File; it.id().Kind == crdKind && b.blanked[file] {
			b.wholeFiles[file], again = true, true
			b.stop(errStartAgain)
		}
	}
	return again
}

// loadValue returns the path and first document of the file that an entry names.
func (l *layer) loadValue(entry string, at object.Place) (string, object.Value, error) {
	file, data, err := l.load(entry, at)
	if err != nil {
		return "", object.Value{}, err
	}
	value, err := firstValue(data)
	switch {
	case err != nil:
		err = fault("Correct its syntax.", "%q cannot be read: %v.", entry, err)
	case value.Get("sops", "mac").Exists():
		err = encrypted(file)
	}
	return file, value, err
}

func firstValue(data []byte) (object.Value, error) {
	values, err := source.Values(data)
	if len(values) == 0 {
		return object.Value{}, err
	}
	return values[0], nil
}
