package load

import (
	"bytes"

	"github.com/prunelint/prunelint/internal/source"
)

// marks say what a file may hold, going by its text alone. They decide what is
// worth parsing or rendering early.
type marks uint8

const (
	// definesApps is for objects whose apps deploy other folders.
	definesApps marks = 1 << iota
	definesReleases
	// holdsSource is for the objects that say what a source or a cluster is.
	holdsSource
	holdsCRD
	skippedByArgo
	// These two are checked by parsing.
	holdsInventory
	holdsKappConfig
)

var markedGroups = []struct {
	group []byte
	marks marks
}{
	{[]byte(applicationKind.Group), definesApps},
	{[]byte(kustomizationKind.Group), definesApps},
	{[]byte(fluxInstanceKind.Group), definesApps},
	{[]byte(gitRepoKind.Group), definesApps},
	{[]byte(rootSyncKind.Group), definesApps},
	{[]byte(kappAppKind.Group), definesApps},
	{[]byte(helmReleaseKind.Group), definesReleases},
	{[]byte(packageInstallKind.Group), definesReleases},
	{[]byte(fluxSourceGroup), holdsSource},
	{[]byte(generatorKind.Group), holdsSource},
	{[]byte(crdKind.Group), holdsCRD},
	{[]byte("kpt.dev/"), holdsInventory},
	{[]byte("kapp.k14s.io/"), holdsKappConfig},
}

func marksOf(data []byte) marks {
	const longestValue = 64
	text := narrow(data)
	var m marks
	for rest, found := text, true; ; {
		if _, rest, found = bytes.Cut(rest, []byte("apiVersion")); !found {
			break
		}
		value, _, _ := bytes.Cut(rest[:min(len(rest), longestValue)], []byte("\n"))
		if bytes.IndexByte(value, '.') < 0 {
			continue
		}
		for _, g := range markedGroups {
			if bytes.Contains(value, g.group) {
				m |= g.marks
			}
		}
	}
	if bytes.Contains(text, []byte(clusterSecretLabel)) {
		m |= holdsSource
	}
	if bytes.Contains(text, []byte("+argocd:skip-file-rendering")) {
		m |= skippedByArgo
	}
	if m&(holdsInventory|holdsKappConfig) != 0 || bytes.Contains(text, []byte(inventoryLabel)) {
		m = m&^(holdsInventory|holdsKappConfig) | deployerEvidence(data)
	}
	return m
}

// deployerEvidence finds the documents that name kpt or kapp as the deployer.
// They need not be manifests.
func deployerEvidence(data []byte) marks {
	var m marks
	documents, _ := source.Values(data) // broken text is no evidence
	for _, d := range documents {
		switch d.Get("apiVersion").Str() + " " + d.Get("kind").Str() {
		case "kapp.k14s.io/v1alpha1 Config":
			m |= holdsKappConfig
		case "kpt.dev/v1alpha1 ResourceGroup":
			m |= holdsInventory
		case "kpt.dev/v1 Kptfile":
			if d.Get("inventory").Exists() {
				m |= holdsInventory
			}
		case "v1 ConfigMap":
			if d.Get("metadata", "labels", inventoryLabel).Exists() {
				m |= holdsInventory
			}
		}
	}
	return m
}

// narrow makes the ASCII in UTF-16 text searchable.
func narrow(data []byte) []byte {
	if len(data) < 4 || bytes.IndexByte(data[:4], 0) < 0 {
		return data
	}
	return bytes.ReplaceAll(data, []byte{0}, nil)
}
