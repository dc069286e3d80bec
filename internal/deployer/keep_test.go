package deployer_test

import (
	"strings"
	"testing"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/object"
)

func edited(t *testing.T, o *object.Object, edits []object.Edit) *object.Object {
	t.Helper()
	body, err := o.Body.Apply(edits...)
	if err != nil {
		t.Fatal(err)
	}
	after := object.New(body, o.Origin)
	return &after
}

func TestKeep(t *testing.T) {
	const (
		both      = `argocd.argoproj.io/sync-options: "Prune=false,Delete=false"`
		detach    = "client.lifecycle.config.k8s.io/deletion: detach"
		lifecycle = "juju-resource-lifecycle: persistent"
	)
	for _, c := range []struct {
		deployer      deployer.Deployer
		before, after *object.Object
		miss          string
	}{
		{helm, claim(), claim(helmKeep), ""},
		{helm, claim("helm.sh/resource-policy: delete"), claim(helmKeep), ""},
		{helm, claim("helm.sh/resource-policy: Keep"), claim(helmKeep), `is "Keep"`},
		{helm, claim("helm.sh/resource_polcy: keep"), claim(helmKeep), `does not read the annotation "helm.sh/resource_polcy"`},
		{helm, manifest(pvc, labelled(helmKeep)), claim(helmKeep), "written under labels"},
		{helm, claim(fluxKeep), claim(fluxKeep, helmKeep), "meant for Flux"},
		{helm, claim("kustomize.toolkit.fluxcd.io/prune: enabled"), claim("kustomize.toolkit.fluxcd.io/prune: enabled", helmKeep), ""},
		{flux, claim(`kustomize.toolkit.fluxcd.io/prune: "false"`), claim(fluxKeep), `is "false"`},
		{flux, claim("kustomize.toolkit.fluxcd.io/force: disabled"), claim("kustomize.toolkit.fluxcd.io/force: disabled", fluxKeep), ""},
		{flux, claim(helmKeep), claim(helmKeep, fluxKeep), "meant for Helm"},
		{argo, claim(), claim(both), ""},
		{argo, claim(helmKeep), claim(helmKeep, both), "only when the Application is deleted"},
		{argo, claim(options("ServerSideApply=true, Prune=false")), claim(options("ServerSideApply=true, Prune=false,Delete=false")), "only removal from Git"},
		{argo, claim(options("Delete=confirm")), claim(options("Delete=confirm,Prune=false")), "only deletion of the Application"},
		{argo, claim(options("PruneLast=true")), claim(options("PruneLast=true,Prune=false,Delete=false")), ""},
		{argo, claim(options("Prune=true,Validate=false")), claim(options("Validate=false,Prune=false,Delete=false")), ""},
		{argo, claim(options("Prune=true,Prune=false")), claim(both), `is "Prune=true,Prune=false"`},
		{argo, claim(options("prune=false;delete=false")), claim(both), `is "prune=false;delete=false"`},
		{argo, claim(options("prune=confirm")), claim(options("Prune=confirm,Delete=false")), `is "prune=confirm"`},
		{argo, claim(options("Prune=false;Force=true")), claim(options("Prune=false,Prune=false;Force=true,Delete=false")), `is "Prune=false;Force=true"`},
		{argo, claim("argocd.argoproj.io/sync-option: Prune=false"), claim(both), "does not read"},
		{argo, claim(`argocd.argoproj.io/sync-option: "Prune=false,Force=true"`), claim(`argocd.argoproj.io/sync-option: "Prune=false,Force=true"`, both), "does not read"},
		{deployer.Kapp{}, claim(), claim("kapp.k14s.io/delete-strategy: orphan"), ""},
		{deployer.Kpt{}, claim(), claim(detach), ""},
		{deployer.Kpt{}, claim("cli-utils.sigs.k8s.io/on-remove: Keep"), claim("cli-utils.sigs.k8s.io/on-remove: keep"), `is "Keep"`},
		{deployer.Juju{}, manifest(custom, annotated(`juju.io/persistent: "true"`)), manifest(custom, labelled(lifecycle)), `"juju.io/persistent"`},
		{deployer.Juju{}, manifest(custom, annotated(lifecycle)), manifest(custom, labelled(lifecycle)), "written under annotations"},
		{deployer.Unknown{}, claim(), claim(helmKeep, both, fluxKeep), ""},
		{deployer.Unknown{Kptfile: true}, claim(), claim(helmKeep, both, fluxKeep, detach), ""},
		{deployer.Unknown{}, manifest(pvc, labelled(helmKeep)), claim(helmKeep, both, fluxKeep), "written under labels"},
	} {
		k := c.deployer.Keep(c.before)
		after := edited(t, c.before, k.Edits)
		if !after.Body.Equal(c.after.Body) {
			t.Errorf("%s on %s:\n got %s\nwant %s", c.deployer.Name(), c.before.Body, after.Body, c.after.Body)
		}
		for _, e := range deployer.Events {
			if c.deployer.Judge(after, e).Deletes() {
				t.Errorf("%s still deletes %s", c.deployer.Name(), after.Body)
			}
		}
		if (k.Miss == nil) != (c.miss == "") || k.Miss != nil && !strings.Contains(k.Miss.Why, c.miss) {
			t.Errorf("%s on %s: got the miss %v, want %q", c.deployer.Name(), c.before.Body, k.Miss, c.miss)
		}
		if deployer.TriesToKeep(c.before) != (c.miss != "") {
			t.Errorf("TriesToKeep is wrong about %s", c.before.Body)
		}
	}
}

func TestKeepWithholdsAMarkerThatWouldNotWork(t *testing.T) {
	overridden := deployer.Flux{Prune: true, CommonMetadata: value(annotated("kustomize.toolkit.fluxcd.io/prune: enabled"))}
	for _, c := range []struct {
		deployer deployer.Deployer
		object   *object.Object
		obstacle string
	}{
		{flux, claim("kustomize.toolkit.fluxcd.io/ssa: IfNotPresent"), "IfNotPresent"},
		{flux, claim("kustomize.toolkit.fluxcd.io/ssa: Ignore"), "Ignore"},
		{overridden, claim(fluxKeep), "commonMetadata"},
		{deployer.Unknown{}, claim("kustomize.toolkit.fluxcd.io/ssa: IfNotPresent"), "IfNotPresent"},
		{deployer.Kapp{}, claim("kapp.k14s.io/update-strategy: skip"), "skip"},
		{deployer.Juju{}, claim(), "only on CRDs and custom resources"},
		{deployer.Kubectl{}, claim(), "cannot be told"},
	} {
		if k := c.deployer.Keep(c.object); k.Edits != nil || !strings.Contains(k.Obstacle, c.obstacle) || k.Remedy == "" {
			t.Errorf("%s on %s: got %+v", c.deployer.Name(), c.object.Body, k)
		}
	}
}
