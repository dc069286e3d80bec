package kinds

import (
	"strings"

	"github.com/prunelint/prunelint/internal/object"
)

// NamespaceID returns the ID of the Namespace of a name.
func NamespaceID(name string) object.ID { return object.ID{GroupKind: Namespace, Name: name} }

// ProtectedNamespace reports whether the API server refuses to delete a Namespace.
func ProtectedNamespace(name string) bool {
	return name == "default" || name == "kube-system" || name == "kube-public"
}

// InitialNamespace reports whether every cluster starts with a Namespace.
func InitialNamespace(name string) bool {
	return ProtectedNamespace(name) || name == "kube-node-lease"
}

// SystemNamespace reports whether Kubernetes or OpenShift itself creates a Namespace.
func SystemNamespace(name string) bool {
	return InitialNamespace(name) || name == "openshift" || strings.HasPrefix(name, "openshift-")
}
