// Package upstream names the sources that lie outside the repository.
package upstream

import (
	"cmp"
	"regexp"
	"strings"
)

// Kind is a kind of remote source.
type Kind string

// The kinds.
const (
	// RepositoryChart is the chart Name in the HTTP Helm repository at URL.
	RepositoryChart Kind = "repository-chart"
	// RegistryChart is the chart at URL/Name in a registry. URL may lack oci://.
	RegistryChart Kind = "registry-chart"
	// Artifact is an OCI artifact, unpacked.
	Artifact Kind = "artifact"
	// ArtifactChart is a Flux OCIRepository that a HelmRelease takes as its chart.
	ArtifactChart Kind = "artifact-chart"
	// Git is a git repository. URL has no folder or query of kustomize's.
	Git Kind = "git"
	// File is one file at an HTTP URL.
	File Kind = "file"
)

// IsChart reports whether a source of this kind is a chart's archive.
func (k Kind) IsChart() bool { return k == RepositoryChart || k == RegistryChart || k == ArtifactChart }

// Rules names the tool whose rules resolve a reference.
type Rules string

// The rules. Helm's are also those of Helmfile, Fleet and kustomize's helmCharts.
const (
	Helm      Rules = "helm"
	Flux      Rules = "flux"
	ArgoCD    Rules = "argocd"
	Kustomize Rules = "kustomize"
)

// Ref says all that is needed to resolve a remote source. Its JSON is part of
// the store's format, so a new field must be left out when it is empty.
type Ref struct {
	Kind  Kind   `json:"kind"`
	Rules Rules  `json:"rules,omitempty"`
	URL   string `json:"url"`
	// Name is a chart's.
	Name string `json:"name,omitempty"`
	// Version is a version, range, tag, digest or revision, as written. Empty
	// means the deployer's default, so a version that is unknown has no Ref.
	Version string `json:"version,omitempty"`
	// Flux stands in for Version in a GitRepository or an OCIRepository.
	Flux FluxRef `json:"flux,omitzero"`
	// Submodules is set if the deployer checks them out: Argo CD and kustomize
	// do by default, and Flux with recurseSubmodules.
	Submodules bool `json:"submodules,omitempty"`
	// OrFile is a kustomize entry that may as well be a file. It is tried first.
	OrFile string `json:"orFile,omitempty"`
	// PlainHTTP is set for a registry that is declared to have no TLS.
	PlainHTTP bool `json:"plainHTTP,omitempty"`
}

// FluxRef is a Flux source's spec.ref as written, whichever field takes precedence.
type FluxRef struct {
	Commit       string `json:"commit,omitempty"`
	Digest       string `json:"digest,omitempty"`
	Name         string `json:"name,omitempty"`
	Tag          string `json:"tag,omitempty"`
	SemVer       string `json:"semver,omitempty"`
	SemverFilter string `json:"semverFilter,omitempty"`
	Branch       string `json:"branch,omitempty"`
	// LayerType is spec.layerSelector.mediaType.
	LayerType string `json:"layerType,omitempty"`
}

// userInfo also matches a password that holds a slash, where that cannot be a port and a path.
var userInfo = regexp.MustCompile(`(^|://)(?:[^/]+|[^/@:[]+:\d*[^\d/][^@]*)@`)

// Shown returns the URL without the parts that can hold a credential.
func (r Ref) Shown() string {
	url := cmp.Or(r.OrFile, r.URL)
	if strings.Contains(url, "@") {
		url = userInfo.ReplaceAllString(url, "$1")
	}
	url, _, _ = strings.Cut(url, "?")
	return url
}

// Asked returns the version, range or revision that takes precedence.
func (r Ref) Asked() string {
	f := r.Flux
	tagged := cmp.Or(f.SemVer, f.Tag)
	if r.Kind == Git {
		tagged = cmp.Or(f.Tag, f.SemVer)
	}
	return cmp.Or(r.Version, f.Commit, f.Digest, f.Name, tagged, f.Branch)
}

// String names the source, and shows no credential.
func (r Ref) String() string {
	switch version := r.Asked(); {
	case r.Name != "":
		return strings.TrimSpace(r.Name+" "+version) + " from " + r.Shown()
	case version != "":
		return r.Shown() + " at " + version
	}
	return r.Shown()
}

// Normal is the same for references that differ only in a credential before the
// host, or in a slash after a repository's URL.
func (r Ref) Normal() Ref {
	r.URL, r.OrFile = userInfo.ReplaceAllString(r.URL, "$1"), userInfo.ReplaceAllString(r.OrFile, "$1")
	if r.Kind != File {
		r.URL = strings.TrimRight(r.URL, "/")
	}
	return r
}
