package deployer_test

import (
	"slices"
	"testing"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/object"
)

const (
	helmHook   = "helm.sh/hook: "
	helmPolicy = "helm.sh/hook-delete-policy: "
	argoHook   = "argocd.argoproj.io/hook: "
	argoPolicy = "argocd.argoproj.io/hook-delete-policy: "
)

func task(annotations ...string) *object.Object { return manifest(job, annotated(annotations...)) }

func TestRestore(t *testing.T) {
	const never, byHand, bySync = deployer.NeverRestored, deployer.RestoredByHand, deployer.RestoredBySync
	fresh := task()
	fresh.FreshName = true
	for _, c := range []struct {
		deployer deployer.Deployer
		object   *object.Object
		want     deployer.Restoration
		skipped  bool
	}{
		{deployer.Kubectl{}, task(helmHook + "pre-install"), byHand, false},
		{deployer.Juju{}, task(), byHand, false},
		{deployer.Unknown{}, task(), byHand, false},
		{deployer.Unknown{}, task(helmKeep, fluxKeep, options("Prune=false")), byHand, false},
		{deployer.Unknown{}, task(`argocd.argoproj.io/sync-wave: "2"`), bySync, false},
		{deployer.Unknown{}, task("kustomize.toolkit.fluxcd.io/force: enabled"), bySync, false},
		{deployer.Unknown{}, task(helmHook + "pre-install"), never, false},
		{deployer.Unknown{}, task(argoHook + "Sync"), never, false},
		{helm, task(), bySync, false},
		{helm, fresh, never, false},
		{deployer.Helm{DriftDetection: true}, fresh, bySync, false},
		{deployer.Helm{DriftDetection: true}, task(helmHook + "Post-Upgrade"), never, false},
		{helm, task(helmHook + "pre-instal"), never, true},
		{deployer.Fleet{}, task(), bySync, false},
		{argo, task(), bySync, false},
		{deployer.ArgoCD{}, task(options("Force=true,Replace=true")), bySync, false},
		{argo, task(argoHook + "PreSync"), never, false},
		{argo, task(helmHook + "post-install"), never, false},
		{argo, task(helmHook + "crd-install"), bySync, false},
		{argo, task(helmHook + "test"), never, true},
		{argo, task(helmHook + "pre-rollback"), never, true},
		{argo, task(helmHook+"test", argoHook+"PostSync"), never, false},
		{argo, task(argoHook + "Skip"), never, true},
		{flux, task(helmHook + "pre-install"), bySync, false},
		{flux, task("kustomize.toolkit.fluxcd.io/ssa: IfNotPresent"), bySync, false},
		{flux, task("kustomize.toolkit.fluxcd.io/ssa: Ignore"), never, true},
		{flux, task("kustomize.toolkit.fluxcd.io/reconcile: disabled"), never, true},
		{deployer.Kapp{}, task(), bySync, false},
		{deployer.Kpt{}, task(), bySync, false},
		{deployer.Kpt{ConfigSync: true}, task("configmanagement.gke.io/managed: disabled"), never, true},
	} {
		if got := c.deployer.Sync(c.object); got.Restore.When != c.want || got.Skipped != c.skipped {
			t.Errorf("%#v on %s: got %+v", c.deployer, c.object.Body, got)
		}
	}
}

func TestReplace(t *testing.T) {
	const force = "kustomize.toolkit.fluxcd.io/force: enabled"
	for _, c := range []struct {
		deployer deployer.Deployer
		object   *object.Object
		want     deployer.Replacement
	}{
		{helm, claim(), deployer.NeverReplaced},
		{helm, claim(helmHook+"pre-upgrade", helmKeep), deployer.ReplacedOnSync},
		{helm, claim(helmHook + "pre-install"), deployer.ReplacedOnReinstall},
		{helm, claim(helmHook+"pre-install", helmPolicy+"hook-succeeded"), deployer.ReplacedOnSync},
		{helm, claim(helmHook+"pre-upgrade", helmPolicy+"hook-failed"), deployer.NeverReplaced},
		{helm, claim(helmHook+"pre-upgrade", helmPolicy+"befor-hook-creation"), deployer.NeverReplaced},
		{helm, manifest(crd, annotated(helmHook+"pre-upgrade")), deployer.NeverReplaced},
		{argo, claim(helmHook+"pre-install", helmKeep), deployer.ReplacedOnSync},
		{argo, claim(argoHook+"PreSync", options("Prune=false,Delete=false")), deployer.ReplacedOnSync},
		{argo, claim(argoHook+"PreSync", argoPolicy+"HookFailed"), deployer.NeverReplaced},
		{argo, claim(argoHook+"PreSync", argoPolicy+"hookfailed"), deployer.ReplacedOnSync},
		{argo, claim(options("Force=true,Replace=true")), deployer.ReplacedOnSync},
		{argoWith("Replace=true"), claim(options("Force=true")), deployer.ReplacedOnSync},
		{argoWith("Replace=true", "Force=true"), claim(), deployer.NeverReplaced},
		{argo, claim(options("Replace=true")), deployer.NeverReplaced},
		{argo, manifest(crd, annotated(options("Force=true,Replace=true"))), deployer.NeverReplaced},
		{flux, claim(helmHook + "pre-upgrade"), deployer.NeverReplaced},
		{flux, claim(force, fluxKeep), deployer.ReplacedOnConflict},
		{deployer.Flux{Force: true}, claim(fluxKeep), deployer.ReplacedOnConflict},
		{deployer.Flux{Force: true}, claim("kustomize.toolkit.fluxcd.io/ssa: IfNotPresent"), deployer.NeverReplaced},
		{deployer.Kapp{}, claim("kapp.k14s.io/update-strategy: fallback-on-replace"), deployer.ReplacedOnConflict},
		{deployer.Kapp{}, claim("kapp.k14s.io/update-strategy: always-replace"), deployer.ReplacedOnSync},
		{deployer.Unknown{}, claim(helmHook + "pre-install"), deployer.ReplacedOnSync},
		{deployer.Unknown{}, claim(force), deployer.ReplacedOnConflict},
		{deployer.Kubectl{}, claim(force), deployer.NeverReplaced},
	} {
		if got := c.deployer.Sync(c.object).Replace; got.When != c.want {
			t.Errorf("%#v on %s: got %+v, want %d", c.deployer, c.object.Body, got, c.want)
		}
	}
}

func TestHook(t *testing.T) {
	for _, c := range []struct {
		deployer deployer.Deployer
		object   *object.Object
		traits   []string
		cleanUp  string
	}{
		{helm, task(helmHook + "pre-install"), []string{"before", "outlives"}, helmPolicy + "before-hook-creation,hook-succeeded"},
		{helm, task(helmHook+"pre-delete", helmPolicy+"Hook-Failed"), []string{"outlives", "pre-delete"}, helmPolicy + "hook-failed,before-hook-creation,hook-succeeded"},
		{helm, task(helmHook+"test", helmPolicy+"hook-succeeded"), []string{"outlives", "success", "test"}, helmPolicy + "hook-succeeded,before-hook-creation"},
		{helm, task(helmHook+"pre-install", helmPolicy+"hook-success"), []string{"misspelt", "outlives"}, helmPolicy + "hook-succeeded,before-hook-creation"},
		{argo, task(argoHook + "PreDelete"), []string{"before", "pre-delete"}, argoPolicy + "BeforeHookCreation,HookSucceeded"},
		{argo, task(helmHook + "post-delete"), []string{"before", "outlives"}, helmPolicy + "before-hook-creation,hook-succeeded"},
		{argo, task(argoHook+"Sync", argoPolicy+"hook-succeeded"), []string{"before", "misspelt"}, argoPolicy + "HookSucceeded,BeforeHookCreation"},
		{argo, task(argoHook+"Sync", helmPolicy+"hook-succeeded"), []string{"success"}, argoPolicy + "BeforeHookCreation,HookSucceeded"},
	} {
		h := c.deployer.Sync(c.object).Hook
		var traits []string
		for name, has := range map[string]bool{
			"before": h.BeforeCreation, "success": h.OnSuccess, "outlives": h.Outlives,
			"pre-delete": h.PreDelete, "test": h.Test, "misspelt": len(h.Misspelt) > 0,
		} {
			if has {
				traits = append(traits, name)
			}
		}
		if slices.Sort(traits); !slices.Equal(traits, c.traits) || h.Policy != c.cleanUp {
			t.Errorf("%s on %s: got %v and %s", c.deployer.Name(), c.object.Body, traits, h.Policy)
		}
		if after := c.deployer.Sync(edited(t, c.object, h.CleanUp)).Hook; !after.OnSuccess || !after.BeforeCreation || after.Misspelt != nil {
			t.Errorf("%s on %s: the clean-up gives %+v", c.deployer.Name(), c.object.Body, after)
		}
	}
}

func TestTracking(t *testing.T) {
	for metadata, want := range map[string]deployer.Name{
		labelled("kustomize.toolkit.fluxcd.io/name: a"): "flux",
		annotated("argocd.argoproj.io/tracking-id: a"):  "argocd",
		annotated("meta.helm.sh/release-name: a"):       "helm",
		labelled("app: a"):                              "unknown",
	} {
		if got := deployer.Tracking(manifest(job, metadata)).Name(); got != want {
			t.Errorf("%s: got %s, want %s", metadata, got, want)
		}
	}
}
