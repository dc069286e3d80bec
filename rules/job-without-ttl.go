package rules

import (
	"fmt"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
)

var jobWithoutTTL = lint.Rule{
	Name: "job-without-ttl", Pack: lint.Jobs, Severity: lint.Warning,
	Check: func(p *lint.Pass) {
		for _, job := range ofKind(p.Graph, kinds.Job) {
			if len(writtenTTLs(job)) == 0 && len(owned{job, p.Graph.Owners(job)}.with(graph.OwnerValid)) == 0 {
				checkLingering(p, job)
			}
		}
	},
}

func checkLingering(p *lint.Pass, job *graph.Node) {
	f := lint.Finding{
		Site:    lint.At(job, ""),
		Message: fmt.Sprintf("%s has no TTL. Nothing removes it and its Pods once it has finished.", job.ID),
		Remedy:  "Set spec." + ttlKey + ".",
		Fix: &lint.Fix{
			Title: fmt.Sprintf("Set %s to %d", ttlKey, p.Settings.TTL),
			Edits: []object.Edit{object.Set(ttlPath(job), object.Int(int64(p.Settings.TTL)))},
		},
	}
	switch s := job.Sync(); {
	case s.Hook != nil:
		if h := s.Hook; h.OnSuccess || h.Test || len(h.Misspelt) > 0 && !job.InSnapshot() {
			return
		}
		f.Message, f.Note = describeHookJob(job, s.Hook)
		f.Remedy = fmt.Sprintf("Set spec.%s, or the annotation %s.", ttlKey, s.Hook.Policy)
	case generated(job):
		f.Message = fmt.Sprintf("%s has no TTL. Each run leaves another finished Job with its Pods, and nothing removes them.", job.ID)
	case reruns(job):
		f.Note = true
		f.Message = fmt.Sprintf("%s stays until it leaves Git. A TTL would make it run again: once it is gone, %s.", job.ID, s.Restore.Reason)
		f.Remedy = "Leave it without a TTL, and remove it from Git when it is no longer needed."
		f.NoFix = "a TTL would make the Job run again"
	case s.Restore.When == deployer.NeverRestored: // the next upgrade prunes it under its old name
		return
	case !p.Settings.TTLChosen:
		f.Remedy = fmt.Sprintf("Set spec.%s, if the Job may safely run again.", ttlKey)
		f.Fix.Risk = fmt.Sprintf("once the Job is gone, %s; choosing a TTL with --ttl accepts that", s.Restore.Reason)
	}
	if caution := mayRerun(job); caution != "" && !f.Note {
		f.Remedy += " " + sentence("its deployer is unknown, and "+caution+"; --deployer names it")
		if f.Fix.Safe() {
			f.Fix.Title += ", though " + caution
		}
	}
	report(p, f)
}

func describeHookJob(job *graph.Node, h *deployer.Hook) (message string, note bool) {
	switch {
	case job.FreshName:
		return fmt.Sprintf("%s is a hook with a new name at each run, so finished Jobs and their Pods pile up.", job.ID), false
	case h.Outlives:
		return fmt.Sprintf("%s is a hook that nothing removes: it stays with its Pods, even after its app is deleted.", job.ID), deployer.TriesToKeep(&job.Object)
	case h.BeforeCreation:
		return fmt.Sprintf("%s is a hook, and stays with its Pods until it runs again.", job.ID), true
	}
	return fmt.Sprintf("%s is a hook that nothing removes once it has succeeded.", job.ID), false
}
