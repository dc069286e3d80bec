package deployer

import (
	"slices"

	"github.com/prunelint/prunelint/internal/object"
)

// Unknown stands for any deployer. It takes every marker and hook at its word.
type Unknown struct {
	// Kptfile is set when the manifests lie in a kpt package.
	Kptfile bool
}

// Name implements Deployer.
func (Unknown) Name() Name { return "unknown" }

// Judge implements Deployer.
func (u Unknown) Judge(o *object.Object, e Event) Verdict {
	for _, d := range dialects {
		if marker, ok := d.find(o); ok {
			return kept(marker.String())
		}
	}
	switch s := u.Sync(o); {
	case s.Skipped:
		return spared("its hook annotation stops it from being applied")
	case s.Hook != nil && (e == Prune || s.Hook.Outlives):
		return spared("a hook is no part of its app")
	case o.Origin.InstallOnly:
		return Helm{}.Judge(o, e)
	}
	return deleted(e.pick("a deployer that prunes deletes it if it leaves Git", "removing its app deletes it"))
}

// Stage implements Deployer. Sync waves show what order the author relies on.
func (Unknown) Stage(o *object.Object, e Event) Stage { return ArgoCD{}.Stage(o, e) }

// Sync implements Deployer.
func (Unknown) Sync(o *object.Object) Sync {
	annotations := o.Get("metadata", "annotations")
	switch {
	case annotations.Get(argoHookKey).Exists():
		return ArgoCD{}.Sync(o)
	case annotations.Get(helmHookKey).Exists() && annotations.Get(helmHookKey).Str() != "crd-install":
		return Helm{}.Sync(o)
	}
	s := Kubectl{}.Sync(o)
	for _, d := range [...]Deployer{ArgoCD{}, Flux{}, Kapp{}} {
		other := d.Sync(o)
		s.CreateOnly = s.CreateOnly || other.CreateOnly
		if other.Replace.When > s.Replace.When {
			s.Replace = other.Replace
		}
	}
	return s
}

// Keep implements Deployer. None of the markers harms under another deployer.
func (u Unknown) Keep(o *object.Object) Keeping {
	k := Keeping{Marker: "the keep markers of Helm, Argo CD and Flux", Miss: findMiss(o, "", dialects...)}
	write := []*dialect{&helmKeep, &argoKeep, &fluxKeep}
	if u.Kptfile {
		k.Marker = "the keep markers of Helm, Argo CD, Flux and kpt"
		write = append(write, &kptDetach)
	}
	for _, d := range dialects {
		if slices.Contains(write, d) || len(d.attempts(o)) > 0 {
			k.Edits = append(k.Edits, d.edits(o)...)
		}
	}
	k.Remedy = "Add your deployer's keep marker; --deployer narrows this to the one that it reads."
	if flux := (Flux{}).Keep(o); flux.Obstacle != "" {
		return k.blocked(flux.Obstacle, flux.Remedy)
	}
	return k
}
