// Package flux discovers the apps of Flux's Kustomizations and HelmReleases, and
// of the Flux Operator's FluxInstance.
package flux

import (
	"cmp"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/discover/inventory"
	"github.com/prunelint/prunelint/internal/discover/tool"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

const (
	systemNamespace = "flux-system"
	sourceGroup     = "source.toolkit.fluxcd.io"
)

// The kinds of source.
const (
	gitRepository    = "GitRepository"
	ociRepository    = "OCIRepository"
	helmRepository   = "HelmRepository"
	helmChart        = "HelmChart"
	bucket           = "Bucket"
	externalArtifact = "ExternalArtifact"
)

var (
	instanceKind  = object.GroupKind{Group: "fluxcd.controlplane.io", Kind: "FluxInstance"}
	generatorKind = object.GroupKind{Group: "source.extensions.fluxcd.io", Kind: "ArtifactGenerator"}
)

// Discoverer is Flux's.
var Discoverer = tool.Discoverer{
	Kinds: []tool.Kind{
		{GroupKind: kinds.Kustomization, Apps: kustomization, Fields: &kustomizationFields, ByFolder: true},
		{GroupKind: kinds.HelmRelease, Apps: helmRelease, Fields: &releaseFields, ByFolder: true, Packaged: true},
		{GroupKind: instanceKind, Apps: instance, ByFolder: true, Installs: true},
	},
	Signs: inventory.Signs{Groups: []inventory.Sign{
		{Text: sourceGroup, Hints: inventory.DefinesSources}, {Text: generatorKind.Group, Hints: inventory.DefinesSources},
	}},
	Asks:     asks,
	Provides: sourceOf,
}

func deployerOf(kustomization *object.Object) deployer.Deployer {
	spec := kustomization.Get("spec")
	return deployer.Flux{
		Prune: spec.Get("prune").IsTrue(), Force: spec.Get("force").IsTrue(), Suspend: spec.Get("suspend").IsTrue(),
		DeletionPolicy: spec.Get("deletionPolicy").Str(), CommonMetadata: spec.Get("commonMetadata"),
	}
}

// targetCluster names the cluster that a Kustomization or HelmRelease applies to.
func targetCluster(d *tool.Definition) string {
	config := d.Node.Get("spec", "kubeConfig")
	return d.ClusterBehind(cmp.Or(config.Get("secretRef", "name").Str(), config.Get("configMapRef", "name").Str()))
}
