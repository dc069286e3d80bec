package kustomize

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/prunelint/prunelint/internal/object"
)

// takeProblems reports what is wrong with text that the entry at at names.
func (l *layer) takeProblems(err error, problems object.Batch, at object.Place) (found bool) {
	if err != nil {
		l.lose(at, err)
	}
	return l.lack(problems) || err != nil
}

func (l *layer) addFile(e entry[string], f found) {
	file, err := l.open(e.value, f)
	if err != nil {
		l.lose(e.at, err)
		return
	}
	m := l.parsed(manifestKey{file, l.wholeFiles[file]})
	l.afford(m.size / bytesPerStep)
	if m.blanked {
		l.blanked[file] = true
	}
	if l.reads[file] == 1 { // what is written may double for nothing; aliases may not
		l.growth -= 2 * min(m.weight, m.size)
		l.written += m.weight
	}
	if l.written > maxWritten {
		l.stop(fault("Split it into smaller kustomizations.", "With %q, the build's files hold more than the limit of %d YAML nodes.", file, maxWritten))
	}
	l.grow(m.weight)
	l.addManifests(m, e.at)
}

func (l *layer) addManifests(m *manifests, at object.Place) {
	l.takeProblems(m.err, m.problems, at)
	for _, doc := range m.docs {
		if l.halted() {
			return
		}
		res := newResource(yaml.CopyYNode(doc.node))
		switch {
		case doc.lacks == "" || doc.lacks != "kind" && l.set.ofConfigs:
		case scalarAt(&res.RNode, "metadata", "generateName") != "" && doc.lacks != "kind":
			l.report(doc.place, fault("Give it a name.", "The %s has only a generateName, which kustomize refuses.", res.GetKind()))
		case l.file == "":
			l.lose(doc.place, fault("Add it, list the file in .sourceignore, or give the folder a kustomization.yaml that leaves it out.",
				"The document has no %s, and Flux builds every YAML file below a path without a kustomization.", doc.lacks))
			continue
		default:
			l.lose(doc.place, fault("Add it, or take the file out of the kustomization.", "The document has no %s, which kustomize needs.", doc.lacks))
			continue
		}
		l.set.add(&item{res: res, origin: object.Origin{Place: doc.place, Kustomization: l.file}})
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
