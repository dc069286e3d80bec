package change

import (
	"cmp"

	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// Refusal is an edit that the API server will not make.
type Refusal struct {
	// Field is the immutable field, and Path the first part of it that differs.
	Field, Path object.Path
	// Edit is what the object does, where "changes its immutable field" does not say it.
	Edit string
	// Doubt is what the refusal rests on that only the cluster knows.
	Doubt Likelihood
	// Forbidden is set if admission refuses the edit. No deployer replaces an object for that.
	Forbidden bool
}

// Predicate says what the object does, as in "changes its immutable spec.selector".
func (r Refusal) Predicate() string { return cmp.Or(r.Edit, "changes its immutable "+r.Field.String()) }

// field is a part of an object that is fixed once the object exists.
type field struct {
	path object.Path
	// fixed, if set, says whether the field is fixed for this pair of versions.
	fixed func(old, now object.Value) bool
	// read returns the field as the API server stores it.
	read func(body object.Value) object.Value
}

func fixedAt(keys ...string) field {
	return field{path: object.At(keys...), read: func(body object.Value) object.Value { return body.Get(keys...) }}
}

func (f field) when(fixed func(old, now object.Value) bool) field {
	f.fixed = fixed
	return f
}

// onceSet marks a field that the cluster may fill in, so that writing it for
// the first time may only state what is there.
func (f field) onceSet() field {
	return f.when(func(old, _ object.Value) bool { return old.At(f.path).Exists() })
}

// whileSet marks a field that also keeps its value when a manifest drops it.
func (f field) whileSet() field {
	return f.when(func(old, now object.Value) bool { return old.At(f.path).Text() != "" && now.At(f.path).Text() != "" })
}

func (f field) reading(read func(object.Value) object.Value) field {
	f.read = read
	return f
}

// or gives the field a default.
func (f field) or(fallback object.Value) field {
	return f.reading(func(body object.Value) object.Value {
		if v := body.At(f.path); v.Exists() {
			return v
		}
		return fallback
	})
}

var (
	claimSize     = object.At("spec", "resources", "requests", "storage")
	labelSelector = fixedAt("spec", "selector")
	volumeMode    = fixedAt("spec", "volumeMode").or(object.String("Filesystem"))
	sealed        = fixedAt("immutable").when(isSealed)
	roleRefs      = []field{fixedAt("roleRef", "kind"), fixedAt("roleRef", "name")}
	immutableIn   = map[object.GroupKind][]field{
		kinds.Job: {
			fixedAt("spec", "template").when(func(old, _ object.Value) bool { return !old.Get("spec", "suspend").IsTrue() }),
			fixedAt("spec", "template", "spec").reading(withoutScheduling),
			labelSelector.onceSet(),
			fixedAt("spec", "completions").or(object.Int(1)).when(func(old, _ object.Value) bool {
				return old.Get("spec", "completionMode").Str() != "Indexed"
			}),
			fixedAt("spec", "completionMode").or(object.String("NonIndexed")),
			fixedAt("spec", "podFailurePolicy"), fixedAt("spec", "successPolicy"),
			fixedAt("spec", "backoffLimitPerIndex"), fixedAt("spec", "managedBy"),
		},
		kinds.Deployment:                    {labelSelector.onceSet()},
		kinds.DaemonSet:                     {labelSelector.onceSet()},
		{Group: "apps", Kind: "ReplicaSet"}: {labelSelector.onceSet()},
		kinds.StatefulSet: {
			labelSelector.onceSet(), fixedAt("spec", "serviceName"), fixedAt("spec", "volumeClaimTemplates"),
			fixedAt("spec", "podManagementPolicy").or(object.String("OrderedReady")),
		},
		kinds.PVC: {
			fixedAt("spec", "storageClassName").onceSet(), fixedAt("spec", "volumeName").onceSet(),
			fixedAt("spec", "accessModes"), labelSelector, volumeMode,
			fixedAt("spec", "dataSourceRef").reading(claimSource),
		},
		kinds.PV: append(volumeSources(), volumeMode, fixedAt("spec", "nodeAffinity").onceSet()),
		kinds.Service: {
			fixedAt("spec", "clusterIP").when(keepsAddress),
			fixedAt("spec", "loadBalancerClass").whileSet(),
		},
		kinds.ConfigMap: {sealed, fixedAt("data").when(isSealed), fixedAt("binaryData").when(isSealed)},
		kinds.Secret: {
			fixedAt("type").or(object.String("Opaque")), sealed,
			fixedAt("data").reading(secretData).when(isSealed),
		},
		kinds.RoleBinding:        roleRefs,
		kinds.ClusterRoleBinding: roleRefs,
		kinds.StorageClass: {
			fixedAt("provisioner"), fixedAt("parameters"),
			fixedAt("reclaimPolicy").or(object.String("Delete")),
			fixedAt("volumeBindingMode").or(object.String("Immediate")),
		},
		{Group: "storage.k8s.io", Kind: "CSIDriver"}: {
			fixedAt("spec", "attachRequired").or(object.Bool(true)),
			fixedAt("spec", "volumeLifecycleModes").or(object.List(object.String("Persistent"))),
		},
		kinds.CRD: {
			fixedAt("spec", "scope").or(object.String("Namespaced")), fixedAt("spec", "names", "kind"),
		},
		kinds.PriorityClass: {
			fixedAt("value"), fixedAt("preemptionPolicy").or(object.String("PreemptLowerPriority")),
		},
		{Group: "networking.k8s.io", Kind: "IngressClass"}: {fixedAt("spec", "controller")},
		{Group: "node.k8s.io", Kind: "RuntimeClass"}:       {fixedAt("handler")},
	}
)

// refusal returns the first edit from old to now that the API server refuses.
// With variables set, a value that holds ${NAME} may equal any other.
func refusal(old, now *object.Object, variables bool) (Refusal, bool) {
	if old.Get("sops").Exists() || now.Get("sops").Exists() {
		return Refusal{}, false // ciphertexts do not compare
	}
	for _, f := range immutableIn[old.GroupKind] {
		if f.fixed != nil && !f.fixed(old.Body, now.Body) {
			continue
		}
		if at, found := difference(f.read(old.Body), f.read(now.Body), f.path, variables); found {
			return Refusal{Field: f.path, Path: at}, true
		}
	}
	switch old.GroupKind {
	case kinds.CRD:
		return droppedVersion(old, now)
	case kinds.Pod:
		return podRefusal(old.Get("spec"), now.Get("spec"), variables)
	case kinds.PVC:
		if order, ok := kinds.CompareQuantities(old.Body.At(claimSize), now.Body.At(claimSize)); ok && order > 0 {
			return Refusal{Field: claimSize, Path: claimSize, Edit: "lowers its " + claimSize.String() + ", which can only grow"}, true
		}
	}
	return Refusal{}, false
}

func isSealed(old, _ object.Value) bool { return old.Get("immutable").IsTrue() }

// keepsAddress reports whether both versions of a Service are known to have an
// address. One that was allocated is unknown, but it is not "None".
func keepsAddress(old, now object.Value) bool {
	before, after := old.Get("spec"), now.Get("spec")
	if before.Get("type").Str() == "ExternalName" || after.Get("type").Str() == "ExternalName" {
		return false
	}
	address := after.Get("clusterIP").Str()
	return address == "None" || address != "" && before.Get("clusterIP").Str() != ""
}

// withoutScheduling returns the part of a Job's Pod that is fixed even while
// the Job is suspended.
func withoutScheduling(job object.Value) object.Value {
	return job.Get("spec", "template", "spec").Without("affinity", "nodeSelector", "schedulingGates", "tolerations")
}

// claimSource reads two fields that the API server copies into each other.
func claimSource(claim object.Value) object.Value {
	if ref := claim.Get("spec", "dataSourceRef"); ref.Exists() {
		return ref
	}
	return claim.Get("spec", "dataSource")
}

// secretData merges stringData into data, as the API server does.
func secretData(secret object.Value) object.Value {
	var entries []object.Entry
	for _, v := range kinds.Values(&object.Object{ID: object.ID{GroupKind: kinds.Secret}, Body: secret}) {
		entries = append(entries, object.Entry{Key: v.Name, Value: object.String(v.Text)})
	}
	return object.Map(entries...)
}
