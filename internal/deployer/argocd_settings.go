package deployer

import (
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

const argoTrackingKey = "argocd.argoproj.io/tracking-id"

// ArgoSettings are what the repository tells Argo CD itself, as they bear on one Application.
type ArgoSettings struct {
	// App is the Application's name.
	App string
	// TrackingLabel is the label that marks the app's objects, unless an annotation does.
	TrackingLabel string
	// Excludes, if set, reports whether Argo CD neither applies nor watches a kind.
	Excludes func(object.GroupKind) bool
	// Ignored, if set, returns the entries of ignoreDifferences that cover an object.
	Ignored func(*object.Object) []object.Value
}

// Tracks reports whether metadata, as it is written, marks an object as the app's.
func (s ArgoSettings) Tracks(metadata object.Value) bool {
	name, _, _ := strings.Cut(metadata.Get("annotations", argoTrackingKey).Str(), ":")
	if s.TrackingLabel != "" {
		name = metadata.Get("labels", s.TrackingLabel).Str()
	}
	// Outside Argo CD's own namespace, an app is called NAMESPACE_NAME.
	return name != "" && (s.App == "" || name == s.App || strings.HasSuffix(name, "_"+s.App))
}

func (s ArgoSettings) excludes(o *object.Object) bool {
	return s.Excludes != nil && s.Excludes(o.GroupKind)
}

// tracksCRD reports whether a CRD gets the tracking mark that Argo CD
// otherwise leaves off CRDs, and without which it prunes nothing.
func (s ArgoSettings) tracksCRD(o *object.Object) bool {
	return o.Get("metadata", "namespace").Str() != "" || s.Tracks(o.Get("metadata"))
}

// tracksClaims reports whether Argo CD deletes a StatefulSet's claims once that is gone.
// They get the labels of their template and of the selector. An annotation cannot name each.
func (a ArgoCD) tracksClaims(set *object.Object) bool {
	if a.Settings.TrackingLabel == "" || set.GroupKind != kinds.StatefulSet {
		return false
	}
	return slices.ContainsFunc(set.Get("spec", "volumeClaimTemplates").Slice(), func(template object.Value) bool {
		meta := template.Get("metadata")
		meta = meta.With("labels", meta.Get("labels").Merge(set.Get("spec", "selector", "matchLabels")))
		claim := &object.Object{ID: object.ID{GroupKind: kinds.PVC}, Body: template}
		return a.Settings.Tracks(meta) && (a.Judge(claim, Prune).Deletes() || a.Judge(claim, Teardown).Deletes())
	})
}
