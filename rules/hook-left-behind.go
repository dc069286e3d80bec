package rules

import (
	"fmt"
	"slices"
	"sync"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/prose"
)

var hookLeftBehind = lint.Rule{
	Name: "hook-left-behind", Pack: lint.Jobs, Severity: lint.Warning,
	Check: func(p *lint.Pass) {
		for _, app := range p.Graph.Apps {
			if app.DiscoveredBy == graph.Snapshot {
				continue
			}
			needed := sync.OnceValue(func() map[object.ID]bool { return neededAfterHooks(app) })
			for _, n := range app.Nodes {
				h := hookOf(n)
				if h == nil || precious(p.Graph, n) { // a delete policy is the last thing that data needs
					continue
				}
				if _, recreated := recreatedWorkload(n); recreated && len(h.Misspelt) == 0 {
					continue
				}
				inUse := kinds.Custom(n.GroupKind) && !runsToCompletion(n) || keepsRunning(n) || needed()[object.ID{GroupKind: n.GroupKind, Name: n.Name}]
				checkHook(p, n, h, inUse)
			}
		}
	},
}

// hookOf returns nil for an ordinary object, and for a hook whose annotations
// are filled in later.
func hookOf(n *graph.Node) *deployer.Hook {
	if n.Get("metadata", "annotations").Size() == 0 {
		return nil
	}
	h := n.Sync().Hook
	if h == nil || slices.ContainsFunc(h.Misspelt, func(m deployer.Misspelling) bool { return n.Unknown(m.Text) }) {
		return nil
	}
	return h
}

// runsToCompletion reports whether a custom resource is a task, as a Job is.
func runsToCompletion(n *graph.Node) bool {
	return slices.Contains([]string{"Workflow", "PipelineRun", "TaskRun", "AnalysisRun"}, n.Kind)
}

// leftBehind reports whether nothing is set up to delete a hook, by accident.
func leftBehind(g *graph.Graph, n *graph.Node, h *deployer.Hook) bool {
	switch {
	case h.OnSuccess, h.Test, deployer.TriesToKeep(&n.Object):
		return false
	case n.GroupKind == kinds.Job, n.Get("spec", "ttlStrategy").Exists(): // job-without-ttl has the safer remedy
		return false
	case n.FreshName:
		return true
	case len(n.Random) > 0 && n.Sync().Replace.When == deployer.ReplacedOnReinstall: // being a hook is what keeps its values
		return false
	}
	namespaces := g.ClusterOf(n.App).Find(kinds.NamespaceID(n.Namespace))
	return h.Outlives && !slices.ContainsFunc(namespaces, func(ns *graph.Node) bool {
		return ns.App == n.App && !kinds.ProtectedNamespace(ns.Name) && g.Judge(ns, deployer.Teardown).Fate == deployer.Deleted
	})
}

func checkHook(p *lint.Pass, n *graph.Node, h *deployer.Hook, inUse bool) {
	f := lint.Finding{
		Site:    lint.At(n, h.Path),
		Message: fmt.Sprintf("%s is a hook that no policy deletes, so it stays after its app is deleted.", n.ID),
		Remedy:  "Set the annotation " + h.Policy + ".",
		Fix:     &lint.Fix{Title: "Delete the hook once it succeeds", Risk: "whatever uses the object after its hook has run will miss it", Edits: h.CleanUp},
	}
	if n.FreshName {
		f.Message = fmt.Sprintf("%s is a hook with a new name at each run and no policy that deletes it, so its copies pile up.", n.ID)
	}
	switch left := leftBehind(p.Graph, n, h); {
	case len(h.Misspelt) > 0:
		m := h.Misspelt[0]
		f.Path = m.Path
		f.Message = fmt.Sprintf("%s has the unknown delete policy %q, which is ignored and does not delete the hook.", n.ID, m.Text)
		f.Remedy = "Write " + prose.List(m.Valid, "or") + "."
		if f.Fix.Title, f.Fix.Edits = "Correct the delete policy", h.Respell; left && !inUse {
			f.Fix.Edits = slices.Concat(h.Respell, h.CleanUp)
		}
	case !left:
		return
	case inUse:
		f.Remedy = "Remove the hook annotation, so that it is deployed and deleted with the app."
		f.Fix, f.NoFix = nil, "the app seems to need the object after its hook has run"
	}
	p.Report(f)
}

// neededAfterHooks returns what an app's ordinary objects refer to, by kind and name.
func neededAfterHooks(app *graph.App) map[object.ID]bool {
	needed := map[object.ID]bool{}
	var walk func(key string, v object.Value)
	walk = func(key string, v object.Value) {
		if gk, ok := referenceKeys[key]; ok {
			needed[object.ID{GroupKind: gk, Name: v.Str() + v.Get("name").Str()}] = true
		}
		for _, gk := range [...]object.GroupKind{kinds.Role, kinds.ClusterRole} {
			if key == "roleRef" && v.Get("kind").Str() == gk.Kind {
				needed[object.ID{GroupKind: gk, Name: v.Get("name").Str()}] = true
			}
		}
		for _, item := range v.Items() {
			walk(key, item)
		}
		for key, value := range v.Entries() {
			walk(key, value)
		}
	}
	var bindings []*graph.Node
	for _, n := range app.Nodes {
		if hookOf(n) == nil {
			walk("", n.Body)
		} else if n.Get("roleRef").Exists() {
			bindings = append(bindings, n)
		}
	}
	for _, binding := range bindings {
		for _, subject := range binding.Get("subjects").Items() {
			if needed[object.ID{GroupKind: kinds.ServiceAccount, Name: subject.Get("name").Str()}] {
				needed[object.ID{GroupKind: binding.GroupKind, Name: binding.Name}] = true
				walk("", binding.Body)
			}
		}
	}
	return needed
}

// referenceKeys are the fields that name an object, directly or under "name".
var referenceKeys = map[string]object.GroupKind{
	"secretName": kinds.Secret, "secret": kinds.Secret, "secretRef": kinds.Secret, "secretKeyRef": kinds.Secret, "imagePullSecrets": kinds.Secret,
	"configMap": kinds.ConfigMap, "configMapRef": kinds.ConfigMap, "configMapKeyRef": kinds.ConfigMap,
	"serviceAccountName": kinds.ServiceAccount, "serviceAccount": kinds.ServiceAccount,
	"priorityClassName": kinds.PriorityClass,
	"storageClassName":  kinds.StorageClass,
}
