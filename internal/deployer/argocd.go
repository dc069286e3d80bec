package deployer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// ArgoCD is an Argo CD Application.
type ArgoCD struct {
	// Finalizer is set when the Application has the resources finalizer, and
	// Background when that ends in /background.
	Finalizer, Background bool
	// Automated is set when syncPolicy.automated is there and not disabled. The
	// other three are its fields.
	Automated, Prune, SelfHeal, AllowEmpty bool
	// SyncOptions is syncPolicy.syncOptions.
	SyncOptions []string
	// ManagedNamespace is the destination's, if syncPolicy.managedNamespaceMetadata is there.
	ManagedNamespace string
	Settings         ArgoSettings
}

// ArgoFinalizer makes the deletion of an Application delete its objects.
const ArgoFinalizer = "resources-finalizer.argocd.argoproj.io"

const (
	argoOptionsKey = "argocd.argoproj.io/sync-options"
	argoWaveKey    = "argocd.argoproj.io/sync-wave"
	argoHookKey    = "argocd.argoproj.io/hook"

	argoForce, argoReplace = "Force=true", "Replace=true"
)

var (
	argoKeep = dialect{
		entry: entry{annotation, argoOptionsKey, "Prune=false,Delete=false"}, reader: "Argo CD",
		holds: func(value string) bool {
			return argoHolds(commaList(value), "Prune") || argoHolds(commaList(value), "Delete")
		},
		means: func(value string) bool {
			return slices.ContainsFunc(argoAttempts(value), func(a argoAttempt) bool { return a.value != "true" })
		},
		opposes: func(value string) bool {
			return slices.ContainsFunc(argoAttempts(value), func(a argoAttempt) bool { return a.value == "true" })
		},
		mixed:   argoMixed,
		rewrite: argoRewrite,
	}
	argoPolicy = policyKey{"argocd.argoproj.io/hook-delete-policy", "BeforeHookCreation", "HookSucceeded", "HookFailed"}

	argoPhases     = []string{"PreSync", "Sync", "PostSync", "SyncFail", "PreDelete", "PostDelete"}
	argoHelmPhases = map[string]string{
		"pre-install": "PreSync", "pre-upgrade": "PreSync", "post-install": "PostSync", "post-upgrade": "PostSync",
		"pre-delete": "PreDelete", "post-delete": "PostDelete",
	}
)

// Name implements Deployer.
func (ArgoCD) Name() Name { return "argocd" }

// Traits implements Deployer.
func (ArgoCD) Traits() Traits { return Traits{TracksApplier: true} }

// Judge implements Deployer.
func (a ArgoCD) Judge(o *object.Object, e Event) Verdict {
	metadata := o.Get("metadata")
	annotations := metadata.Get("annotations")
	name, options := e.pick("Prune", "Delete"), commaList(annotations.Get(argoOptionsKey).Str())
	phases, isHook := argoHookPhases(annotations)
	switch {
	case a.Settings.excludes(o):
		return spared("Argo CD's settings exclude its kind")
	case isHook && len(phases) == 0:
		return spared("Argo CD never applies it")
	case argoHolds(options, name):
		return kept("the sync option " + name + "=" + argoOption(options, name))
	case argoOption(options, "Prune") == "confirm":
		return kept("the sync option Prune=confirm")
	case e == Teardown && slices.Contains(commaList(annotations.Get(helmKeep.key).Str()), helmKeep.value):
		return kept(helmKeep.String())
	case o.GroupKind == kinds.CRD && (e == Teardown || !a.Settings.tracksCRD(o)):
		return spared("Argo CD does not delete CRDs")
	case metadata.Get("ownerReferences").Len() > 0:
		return spared("Argo CD does not delete an object that has an owner")
	case isHook && e == Prune:
		return spared("Argo CD does not prune hooks")
	case slices.Equal(phases, []string{"PostDelete"}):
		return spared("Argo CD creates this hook only after it has deleted the rest")
	case e == Prune && a.manages(o):
		return spared("its Application has managedNamespaceMetadata for it")
	case argoOption(options, name) == "" && argoHolds(a.SyncOptions, name):
		return spared("its Application has the sync option " + name + "=" + argoOption(a.SyncOptions, name))
	case argoOption(options, "Prune") == "" && argoOption(a.SyncOptions, "Prune") == "confirm":
		return spared("its Application has the sync option Prune=confirm")
	case e == Prune:
		return a.prune()
	}
	return a.teardown()
}

func (a ArgoCD) manages(o *object.Object) bool {
	return o.GroupKind == kinds.Namespace && a.ManagedNamespace != "" && o.Name == a.ManagedNamespace
}

func (a ArgoCD) prune() Verdict {
	v := onCommand("a manual sync can prune it if it leaves Git")
	if a.Automated && a.Prune {
		v = deleted("Argo CD prunes it if it leaves Git")
		if !a.AllowEmpty {
			v.Unless = NothingLeft
		}
	}
	v.Cascade = Foreground
	if policy := argoOption(a.SyncOptions, "PrunePropagationPolicy"); policy == "background" || policy == "orphan" {
		v.Cascade = CascadeOf(policy)
	}
	return v
}

func (a ArgoCD) teardown() Verdict {
	v := onCommand("argocd app delete cascades to it")
	if a.Finalizer {
		v = deleted("deleting the Application deletes it")
	}
	if !a.Background {
		v.Cascade = Foreground
	}
	return v
}

// Stage implements Deployer: waves go from the highest to the lowest.
func (ArgoCD) Stage(o *object.Object, _ Event) Stage {
	annotations := o.Get("metadata", "annotations")
	if annotations.Size() == 0 {
		return Stage{}
	}
	wave, err := strconv.Atoi(annotations.Get(argoWaveKey).Str())
	if err != nil {
		wave, _ = strconv.Atoi(annotations.Get("helm.sh/hook-weight").Str())
	}
	return Stage{Wave: -wave}
}

// Sync implements Deployer.
func (a ArgoCD) Sync(o *object.Object) Sync {
	if a.Settings.excludes(o) {
		return Sync{Skipped: true}
	}
	if phases, isHook := argoHookPhases(o.Get("metadata", "annotations")); isHook {
		s := argoHook(o, phases)
		s.Extraneous = s.Replace.When != ReplacedOnSync && !slices.Contains(commaList(o.Annotation(argoHookKey)), "Skip")
		return s
	}
	s := Sync{
		Restore: Restore{RestoredBySync, "the next Argo CD sync creates it again"},
		Replace: a.replacement(o, commaList(o.Annotation(argoOptionsKey))), TracksClaims: a.tracksClaims(o),
	}
	if a.Automated && a.SelfHeal {
		s.Restore.Reason = "Argo CD's self-heal creates it again, forever"
	}
	return s
}

// update counts Force and Replace on the live object too.
func (a ArgoCD) update(live, target *object.Object) Sync {
	s := a.Sync(target)
	if s.Skipped || s.Hook != nil {
		return s
	}
	inherited := collect.Filter(commaList(live.Annotation(argoOptionsKey)), func(option string) bool { return option == argoForce || option == argoReplace })
	options := append(commaList(target.Annotation(argoOptionsKey)), inherited...)
	if r := a.replacement(target, options); r.When > s.Replace.When {
		if r.When == ReplacedOnSync {
			r.Reason = "Argo CD reads Replace=true and Force=true from the live object too, so this sync deletes it and creates it again"
		}
		s.Replace = r
	} else if r.When == NeverReplaced {
		s.Replace = r
	}
	respects := slices.Contains(a.SyncOptions, "RespectIgnoreDifferences=true")
	if a.Settings.Ignored != nil && (respects || slices.Contains(a.SyncOptions, "ApplyOutOfSyncOnly=true")) {
		s.Ignored = a.Settings.Ignored(target)
	}
	if respects {
		s.Live = slices.Concat(collect.Map(s.Ignored, IgnoredFields)...)
	}
	return s
}

// replacement says what an object's sync options do. Argo CD reads Force only there.
func (a ArgoCD) replacement(o *object.Object, options []string) Replace {
	has := func(option string) bool {
		return slices.Contains(options, option) || slices.Contains(a.SyncOptions, option)
	}
	switch at := object.AnnotationPath(argoOptionsKey); {
	case !slices.Contains(options, argoForce):
	case has(argoReplace) && (o.GroupKind == kinds.CRD || o.GroupKind == kinds.Namespace): // it updates those
	case has(argoReplace):
		return Replace{
			When: ReplacedOnSync, Path: at,
			Reason: "with the sync options Replace=true and Force=true, Argo CD deletes it and creates it again at every sync",
			Remedy: "Pause syncing, remove Force=true and Replace=true from Git and, with kubectl annotate, from the live object, and then resume. " +
				"Argo CD reads them there too, and a keep annotation does not stop a replacement.",
		}
	case has("ServerSideApply=true") && !slices.Contains(options, "ServerSideApply=false"): // kubectl refuses to force that
	default:
		return Replace{
			When: ReplacedOnConflict, Path: at,
			Reason: "with the sync option Force=true, Argo CD deletes it and creates it again when an immutable field changes",
			Remedy: "Remove Force=true in a commit that changes nothing else, and let that deploy; a keep annotation does not stop a replacement.",
		}
	}
	return Replace{}
}

// argoHookPhases returns the phases in which a hook runs. Argo CD never applies
// a hook that has none.
func argoHookPhases(annotations object.Value) (phases []string, isHook bool) {
	own, helm := annotations.Get(argoHookKey), annotations.Get(HelmHookKey)
	names := commaList(own.Str())
	phases = collect.Filter(names, func(name string) bool { return slices.Contains(argoPhases, name) })
	if len(phases) > 0 || slices.Contains(names, "Skip") {
		return phases, true
	}
	for _, name := range commaList(helm.Str()) {
		if phase, ok := argoHelmPhases[name]; ok {
			phases = append(phases, phase)
		}
	}
	return phases, own.Exists() || helm.Exists() && helm.Str() != "crd-install"
}

func argoHook(o *object.Object, phases []string) Sync {
	if len(phases) == 0 {
		return Sync{Skipped: true}
	}
	key, policy := HelmHookKey, helmPolicy
	if o.Annotation(argoHookKey) != "" {
		key, policy = argoHookKey, argoPolicy
	}
	h := &Hook{
		Path:      object.AnnotationPath(key),
		PreDelete: slices.Contains(phases, "PreDelete"),
		Outlives:  slices.Contains(phases, "PostDelete"),
	}
	h.ReadsSource = h.PreDelete || h.Outlives
	own, helm := argoPolicy.read(h, o.Annotation(argoPolicy.key)), helmPolicy.read(h, o.Annotation(helmPolicy.key))
	h.BeforeCreation = h.BeforeCreation || !own && !helm
	policy.offerCleanUp(h, o.Annotation(policy.key))
	switch {
	case slices.ContainsFunc(phases, func(phase string) bool { return strings.HasSuffix(phase, "Sync") }):
		return Sync{Hook: h, Replace: h.replacement(ReplacedOnSync, "at every full Argo CD sync")}
	case slices.Contains(phases, "SyncFail"):
		return Sync{Hook: h, Replace: h.replacement(ReplacedOnReinstall, "whenever a sync fails")}
	}
	return Sync{Hook: h, Replace: h.replacement(ReplacedOnReinstall, "whenever an Application of this name is deleted")}
}

// Keep implements Deployer.
func (a ArgoCD) Keep(o *object.Object) Keeping {
	k := argoKeep.keeping(o)
	if a.manages(o) && o.Origin.Form == object.Generated && a.Settings.Tracks(o.Get("metadata")) {
		return k.blocked("it has no manifest", "Add "+argoOptionsKey+": "+argoKeep.value+" to the annotations in the Application's managedNamespaceMetadata.")
	}
	options := commaList(o.Annotation(argoOptionsKey))
	switch prune, del := argoHolds(options, "Prune"), argoHolds(options, "Delete"); {
	case prune && !del:
		k.Miss.Why = "Prune=" + argoOption(options, "Prune") + " covers only removal from Git"
		k.Remedy = "Add Delete=false to " + argoOptionsKey + "."
	case del && !prune:
		k.Miss.Why = "Delete=" + argoOption(options, "Delete") + " covers only deletion of the Application"
		k.Remedy = "Add Prune=false to " + argoOptionsKey + "."
	case helmKeep.on(o) && len(argoKeep.attempts(o)) == 0:
		k.Miss = &Miss{helmKeep.path(), "Argo CD reads " + helmKeep.key + " only when the Application is deleted"}
	}
	return k
}
