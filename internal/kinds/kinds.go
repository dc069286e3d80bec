// Package kinds knows the kinds of Kubernetes, and a catalogue of custom ones:
// their names and scope, and what deleting one costs.
package kinds

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/prunelint/prunelint/internal/object"
)

// Kinds that deletions treat specially.
var (
	APIService         = object.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"}
	Application        = object.GroupKind{Group: "argoproj.io", Kind: "Application"}
	ApplicationSet     = object.GroupKind{Group: "argoproj.io", Kind: "ApplicationSet"}
	CRD                = object.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	ClusterRole        = object.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole"}
	ClusterRoleBinding = object.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "ClusterRoleBinding"}
	ConfigMap          = object.GroupKind{Kind: "ConfigMap"}
	CronJob            = object.GroupKind{Group: "batch", Kind: "CronJob"}
	DaemonSet          = object.GroupKind{Group: "apps", Kind: "DaemonSet"}
	Deployment         = object.GroupKind{Group: "apps", Kind: "Deployment"}
	DeploymentConfig   = object.GroupKind{Group: "apps.openshift.io", Kind: "DeploymentConfig"}
	HelmChart          = object.GroupKind{Group: "helm.cattle.io", Kind: "HelmChart"}
	HelmChartConfig    = object.GroupKind{Group: "helm.cattle.io", Kind: "HelmChartConfig"}
	HelmRelease        = object.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
	Job                = object.GroupKind{Group: "batch", Kind: "Job"}
	Kustomization      = object.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}
	MutatingWebhooks   = object.GroupKind{Group: "admissionregistration.k8s.io", Kind: "MutatingWebhookConfiguration"}
	Namespace          = object.GroupKind{Kind: "Namespace"}
	PV                 = object.GroupKind{Kind: "PersistentVolume"}
	PVC                = object.GroupKind{Kind: "PersistentVolumeClaim"}
	Pod                = object.GroupKind{Kind: "Pod"}
	PriorityClass      = object.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}
	Project            = object.GroupKind{Group: "project.openshift.io", Kind: "Project"}
	Role               = object.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "Role"}
	ResourceSet        = object.GroupKind{Group: "fluxcd.controlplane.io", Kind: "ResourceSet"}
	RoleBinding        = object.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "RoleBinding"}
	Secret             = object.GroupKind{Kind: "Secret"}
	Service            = object.GroupKind{Kind: "Service"}
	ServiceAccount     = object.GroupKind{Kind: "ServiceAccount"}
	StatefulSet        = object.GroupKind{Group: "apps", Kind: "StatefulSet"}
	StorageClass       = object.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}
	ValidatingWebhooks = object.GroupKind{Group: "admissionregistration.k8s.io", Kind: "ValidatingWebhookConfiguration"}
)

// Scope says whether a kind's objects live in a namespace.
type Scope string

// The scopes. The empty one is unknown.
const (
	Namespaced Scope = "namespaced"
	Cluster    Scope = "cluster"
)

// Info is what the API server's discovery says of a kind.
type Info struct {
	object.GroupKind
	Plural string
	Short  []string
	Scope  Scope
	// Versions are the served versions, or nil where they are not known.
	Versions []string
}

//go:embed builtin.txt
var builtinText string

var builtins = sync.OnceValue(func() map[string][]Info {
	groups := map[string][]Info{}
	for line := range strings.Lines(builtinText) {
		f := strings.Fields(line)
		if len(f) == 0 || f[0] == "#" {
			continue
		}
		info := Info{GroupKind: object.GroupKind{Group: strings.TrimPrefix(f[0], "-"), Kind: f[1]}, Plural: f[2], Scope: Scope(f[3])}
		if f[4] != "-" {
			info.Versions = strings.Split(f[4], ",")
		}
		if len(f) > 5 {
			info.Short = strings.Split(f[5], ",")
		}
		groups[info.Group] = append(groups[info.Group], info)
	}
	return groups
})

// BuiltinGroup returns the kinds of an API group that Kubernetes or OpenShift itself serves.
func BuiltinGroup(group string) []Info { return builtins()[group] }

// Among returns a kind's place among those of its group, or nil.
func Among(group []Info, kind string) *Info {
	for i := range group {
		if group[i].Kind == kind {
			return &group[i]
		}
	}
	return nil
}

// Custom reports whether a kind needs a CRD. A CRD's group always has a dot.
func Custom(gk object.GroupKind) bool {
	return strings.Contains(gk.Group, ".") && Among(BuiltinGroup(gk.Group), gk.Kind) == nil
}

// Lookup describes a built-in or catalogued kind. Of any other, it only guesses
// the plural.
func Lookup(gk object.GroupKind) Info {
	if info := Among(BuiltinGroup(gk.Group), gk.Kind); info != nil {
		return *info
	}
	info := Info{GroupKind: gk, Plural: plural(gk.Kind)}
	if Custom(gk) {
		info.Scope = embedded().scope(gk)
		info.Short = shortNames[gk]
	}
	return info
}

// shortNames are those that people type for custom kinds whose CRDs are seldom in a repository.
var shortNames = map[object.GroupKind][]string{
	Application:    {"app", "apps"},
	ApplicationSet: {"appset", "appsets"},
	HelmRelease:    {"hr"},
	Kustomization:  {"ks"},
}

func plural(kind string) string {
	name := strings.ToLower(kind)
	stem, endsInY := strings.CutSuffix(name, "y")
	switch {
	case endsInY && stem != "" && !strings.ContainsAny(stem[len(stem)-1:], "aeiou"):
		return stem + "ies"
	case slices.ContainsFunc([]string{"s", "x", "ch", "sh"}, func(end string) bool { return strings.HasSuffix(name, end) }):
		return name + "es"
	}
	return name + "s"
}

// Defined describes the kind that a CRD defines.
func Defined(crd *object.Object) (Info, bool) {
	spec := crd.Get("spec")
	names := spec.Get("names")
	info := Info{
		GroupKind: object.GroupKind{Group: spec.Get("group").Str(), Kind: names.Get("kind").Str()},
		Plural:    cmp.Or(names.Get("plural").Str(), plural(names.Get("kind").Str())),
		Short:     names.Get("shortNames").Strings(),
		Scope:     map[string]Scope{"Namespaced": Namespaced, "Cluster": Cluster}[spec.Get("scope").Str()],
	}
	for _, version := range spec.Get("versions").Items() {
		if !version.Get("served").IsFalse() {
			info.Versions = append(info.Versions, version.Get("name").Str())
		}
	}
	if version := spec.Get("version").Str(); version != "" && info.Versions == nil {
		info.Versions = []string{version}
	}
	return info, info.Group != "" && info.Kind != ""
}

// Named reports whether kubectl accepts word, in any case, for the kind.
func (i Info) Named(word string) bool {
	is := func(name string) bool { return strings.EqualFold(name, word) }
	return is(i.Kind) || is(i.Plural) || slices.ContainsFunc(i.Short, is)
}

// Removed reports whether apiVersion is a version of a built-in kind that
// Kubernetes no longer serves, and returns the one that took its place, if any.
func Removed(apiVersion, kind string) (successor string, removed bool) {
	group, version := object.SplitAPIVersion(apiVersion)
	info := Among(BuiltinGroup(group), kind)
	switch {
	case info == nil:
		return "", false
	case kind == "PodSecurityPolicy":
		return "", true
	case group == "extensions" && (kind == "Ingress" || kind == "NetworkPolicy"):
		return "networking.k8s.io/v1", true
	case group == "extensions":
		return "apps/v1", true
	case info.Versions == nil || !strings.Contains(version, "alpha") && !strings.Contains(version, "beta"):
		return "", false
	}
	return info.APIVersion(), true
}

// APIVersion returns the kind's last served version with its group, or "".
func (i Info) APIVersion() string {
	if i.Versions == nil {
		return ""
	}
	return strings.TrimPrefix(i.Group+"/"+i.Versions[len(i.Versions)-1], "/")
}
