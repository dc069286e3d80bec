package rules

import (
	"fmt"
	"slices"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/selector"
)

// keepsRunning reports whether n is a workload whose Pods never finish.
func keepsRunning(n *graph.Node) bool {
	return slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "DeploymentConfig", "Rollout"}, n.Kind) &&
		n.Get("spec", "template").Exists()
}

// recreatedWorkload returns the finding of a workload that is meant to last, and that each sync deletes as a hook.
func recreatedWorkload(n *graph.Node) (f lint.Finding, ok bool) {
	if !keepsRunning(n) || n.InSnapshot() || n.FreshName {
		return f, false
	}
	s := n.Sync()
	// One that goes when it succeeds is a helper of other hooks, unless it has claims or the app has a Service for it.
	if s.Hook == nil || s.Hook.Test || s.Replace.When != deployer.ReplacedOnSync || s.Hook.OnSuccess && !hasClaims(n) && !served(n) {
		return f, false
	}
	outcome := "Its Pods all stop at once."
	if hasClaims(n) {
		outcome = "Its claims stay, but its Pods all stop at once."
	}
	return lint.Finding{
		Site: lint.At(n, s.Replace.Path), Remedy: s.Replace.Remedy, Unsure: true,
		Message: fmt.Sprintf("%s is meant to keep running, but each sync deletes it. %s %s", n.ID, sentence(s.Replace.Reason), outcome),
	}, true
}

// served reports whether an ordinary Service of a workload's app selects its Pods.
func served(workload *graph.Node) bool {
	labels := selector.LabelsOf(workload.Get("spec", "template", "metadata", "labels"))
	return slices.ContainsFunc(workload.App.Nodes, func(n *graph.Node) bool {
		wanted := n.Get("spec", "selector")
		return n.GroupKind == kinds.Service && wanted.Len() > 0 && labels.Include(wanted) && hookOf(n) == nil
	})
}
