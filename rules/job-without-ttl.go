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
		for job := range ofKind(p.Graph, kinds.Job) {
			if len(writtenTTLs(job)) > 0 || len(owned{job, p.Graph.Owners(job)}.with(soundOwner)) > 0 {
				continue
			}
			if f, ok := describeLingering(job, p.Settings); ok {
				report(p, f)
			}
		}
	},
}

func describeLingering(job *graph.Node, settings lint.Settings) (f lint.Finding, lingers bool) {
	f = lint.Finding{
		Site:    lint.At(job, ""),
		Message: "Nothing removes this Job and its Pods once it has finished.",
		Remedy:  "Set spec." + ttlKey + ".",
		Fix: &lint.Fix{
			Title: fmt.Sprintf("Set %s to %d", ttlKey, settings.TTL),
			Edits: []object.Edit{object.Set(ttlPath(job), object.Int(int64(settings.TTL)))},
		},
	}
	switch s := syncOf(job); {
	case s.Hook != nil:
		if h := s.Hook; h.OnSuccess || h.Test || len(h.Misspelt) > 0 && !inSnapshot(job) {
			return f, false
		}
		f.Message, f.Note = describeHookJob(job, s.Hook)
		f.Remedy = fmt.Sprintf("Set spec.%s, or the annotation %s.", ttlKey, s.Hook.Policy)
	case generated(job):
		f.Message = "Each run leaves another finished Job with its Pods, and nothing removes them."
	case reruns(job, s):
		f.Note, f.Fix = true, nil
		f.Message = fmt.Sprintf("The finished Job stays until it leaves Git. A TTL would make it run again: once it is gone, %s.", s.Restore.Reason)
		f.Remedy = "Leave it without a TTL, and remove it from Git when it is no longer needed."
		f.NoFix = "a TTL would make the Job run again"
	case s.Restore.When == deployer.NeverRestored: // the next upgrade prunes it under its old name
		return f, false
	case !settings.TTLChosen:
		f.Remedy = fmt.Sprintf("Set spec.%s, if the Job may safely run again.", ttlKey)
		f.Fix.Risk = fmt.Sprintf("once the Job is gone, %s; choosing a TTL with --ttl accepts that", s.Restore.Reason)
	}
	return f, true
}

func describeHookJob(job *graph.Node, h *deployer.Hook) (message string, note bool) {
	switch {
	case job.FreshName:
		return "Each run of this hook has a new name, so finished Jobs and their Pods pile up.", false
	case h.Outlives:
		return "This hook's Job and Pods stay once it has finished, even after its app is deleted.", deployer.TriesToKeep(&job.Object)
	case h.BeforeCreation:
		return "This hook's Job and Pods stay until it runs again.", true
	}
	return "Nothing removes this hook's Job and Pods once it has succeeded.", false
}
