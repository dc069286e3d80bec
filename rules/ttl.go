package rules

import (
	"strings"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

const ttlKey = "ttlSecondsAfterFinished"

// ttlPath returns the one place where a Job or a CronJob takes a TTL.
func ttlPath(n *graph.Node) object.Path {
	if n.GroupKind == kinds.CronJob {
		return object.At("spec", "jobTemplate", "spec", ttlKey)
	}
	return object.At("spec", ttlKey)
}

// writtenTTLs returns every place in n that is meant to set a TTL.
func writtenTTLs(n *graph.Node) (paths []object.Path) {
	var walk func(v object.Value, path object.Path)
	walk = func(v object.Value, path object.Path) {
		for key, value := range v.Entries() {
			switch {
			case strings.EqualFold(key, ttlKey) && value.Exists():
				paths = append(paths, path.Key(key))
			case key == "spec" || key == "jobTemplate" || key == "template" || key == "metadata":
				walk(value, path.Key(key))
			}
		}
	}
	walk(n.Body, "")
	return paths
}

// generated reports whether the API server names n, so that no deployer can
// miss it once it is gone.
func generated(n *graph.Node) bool { return n.FreshName && n.Get("metadata", "name").Str() == "" }

// mayRerun is a clause on what a TTL does to a Job whose deployer is unknown, or
// else empty. Hook annotations are no proof, as a Flux Kustomization ignores them.
func mayRerun(job *graph.Node) string {
	if !job.App.Deployer.Traits().Unknown || job.GroupKind != kinds.Job || generated(job) || job.InSnapshot() {
		return ""
	}
	return "a reconciler such as Flux would run the Job again after each TTL"
}

// reruns reports whether a reconciler would run a Job again once it is gone.
func reruns(job *graph.Node) bool {
	return job.GroupKind == kinds.Job && job.Sync().Restore.When == deployer.RestoredBySync && !generated(job)
}
