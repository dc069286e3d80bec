package deployer

import "github.com/prunelint/prunelint/internal/object"

// stamps are what deployers write on the live objects that they manage.
var stamps = []struct {
	path     object.Path
	deployer Name
}{
	{object.AnnotationPath("argocd.argoproj.io/tracking-id"), ArgoCD{}.Name()},
	{object.LabelPath("argocd.argoproj.io/instance"), ArgoCD{}.Name()},
	{object.LabelPath("kustomize.toolkit.fluxcd.io/name"), Flux{}.Name()},
	{object.AnnotationPath("meta.helm.sh/release-name"), Helm{}.Name()},
	{object.LabelPath("kapp.k14s.io/app"), Kapp{}.Name()},
	{object.AnnotationPath("config.k8s.io/owning-inventory"), Kpt{}.Name()},
}

// Tracking returns the deployer that manages an object exported from a cluster,
// or Unknown.
func Tracking(o *object.Object) Deployer {
	for _, stamp := range stamps {
		if o.Body.At(stamp.path).Exists() {
			return Default(stamp.deployer)
		}
	}
	return Unknown{}
}
