package load

import "github.com/prunelint/prunelint/internal/object"

// The kinds that only discovery knows: some make apps, and others are referred to.
var (
	fluxInstanceKind   = object.GroupKind{Group: "fluxcd.controlplane.io", Kind: "FluxInstance"}
	gitRepoKind        = object.GroupKind{Group: "fleet.cattle.io", Kind: "GitRepo"}
	rootSyncKind       = object.GroupKind{Group: "configsync.gke.io", Kind: "RootSync"}
	repoSyncKind       = object.GroupKind{Group: "configsync.gke.io", Kind: "RepoSync"}
	kappAppKind        = object.GroupKind{Group: "kappctrl.k14s.io", Kind: "App"}
	packageInstallKind = object.GroupKind{Group: "packaging.carvel.dev", Kind: "PackageInstall"}

	generatorKind = object.GroupKind{Group: "source.extensions.fluxcd.io", Kind: "ArtifactGenerator"}
	kptfileKind   = object.GroupKind{Group: "kpt.dev", Kind: "Kptfile"}
)

const fluxSourceGroup = "source.toolkit.fluxcd.io"

const inventoryLabel = "cli-utils.sigs.k8s.io/inventory-id"
