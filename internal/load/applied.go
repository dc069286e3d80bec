package load

import (
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// toolGroups are API groups of a tool's configuration or output, which is never applied.
var toolGroups = map[string]bool{
	"kpt.dev": true, "fn.kpt.dev": true, "config.kubernetes.io": true, "viaduct.ai": true,
	"kapp.k14s.io": true, "kbld.k14s.io": true, "vendir.k14s.io": true, "imgpkg.carvel.dev": true,
	"kind.x-k8s.io": true, "kubeadm.k8s.io": true, "k3d.io": true, "eksctl.io": true, "audit.k8s.io": true,
	"meta.k8s.io": true, "skaffold": true, "backstage.io": true, "kuttl.dev": true, "chainsaw.kyverno.io": true, "cli.kyverno.io": true,
}

// neverApplied reports whether o only looks like a manifest.
func neverApplied(o *object.Object) bool {
	annotations := o.Get("metadata", "annotations")
	local := annotations.Get("config.kubernetes.io/local-config")
	switch {
	case local.Exists() && local.Text() != "false", annotations.Get("config.kubernetes.io/function").Exists():
		return true
	case o.Group == "":
		return o.Kind == "Config" || o.Kind == "Kustomization" || o.APIVersion() == "builtin" || isPatch(o)
	}
	return toolGroups[o.Group] || strings.HasSuffix(o.Group, ".config.k8s.io") || isPatch(o)
}

func isPatch(o *object.Object) bool { return o.Get("$patch").Exists() }

// applied drops what is never applied from a batch, which it leaves unchanged.
func applied(batch object.Batch) object.Batch { return without(batch, neverApplied) }

// without drops objects, and the faults in them, from a batch that others share.
func without(batch object.Batch, drop func(*object.Object) bool) object.Batch {
	for i := range batch.Objects {
		if drop(&batch.Objects[i]) {
			batch.Objects = slices.DeleteFunc(slices.Clone(batch.Objects), func(o object.Object) bool { return drop(&o) })
			break
		}
	}
	batch.Faults = slices.DeleteFunc(slices.Clone(batch.Faults), func(f object.Fault) bool { return f.Object != nil && drop(f.Object) })
	if len(batch.Objects)+len(batch.Faults) == 0 {
		batch.Files = nil
	}
	return batch
}

// withoutVariableFaults drops the faults in text that is filled in later.
func withoutVariableFaults(batch object.Batch) object.Batch {
	batch.Faults = slices.DeleteFunc(slices.Clone(batch.Faults), func(f object.Fault) bool {
		return f.Kind == object.InvalidManifest && f.Object != nil && hasVariable(f.Message)
	})
	return batch
}

func hasVariable(text string) bool { return strings.Contains(text, "${") }

// required gives, for kinds that are often patched, a field that a whole
// manifest has and a patch usually lacks.
var required = map[object.GroupKind]object.Path{
	kinds.CRD:            object.At("spec", "names", "kind"),
	kinds.PVC:            object.At("spec", "accessModes"),
	kinds.PV:             object.At("spec", "capacity"),
	kinds.Deployment:     object.At("spec", "selector"),
	kinds.StatefulSet:    object.At("spec", "selector"),
	kinds.DaemonSet:      object.At("spec", "selector"),
	kinds.Job:            object.At("spec", "template", "spec", "restartPolicy"),
	kinds.CronJob:        object.At("spec", "jobTemplate", "spec", "template", "spec", "restartPolicy"),
	kinds.Application:    object.At("spec", "destination"),
	kinds.ApplicationSet: object.At("spec", "generators"),
	kinds.Kustomization:  object.At("spec", "sourceRef", "name"),
	kinds.HelmRelease:    object.At("spec", "interval"),
}

// isFragment reports whether o is too incomplete to be more than a patch.
func isFragment(o *object.Object) bool {
	field, known := required[o.GroupKind]
	return known && !o.Body.At(field).Exists()
}
