package rules

import (
	"fmt"

	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
)

var jobTTLReruns = lint.Rule{
	Name: "job-ttl-reruns", Pack: lint.Jobs, Severity: lint.Warning,
	Check: func(p *lint.Pass) {
		for _, job := range ofKind(p.Graph, kinds.Job) {
			ttl := job.Body.At(ttlPath(job))
			if job.InSnapshot() || ttl.Type() != object.NumberType || !runsAgain(job) || len(ttlFaults(job)) > 0 {
				continue
			}
			p.Report(lint.Finding{
				Site:    lint.At(job, ttlPath(job)),
				Message: fmt.Sprintf("%s runs more than once. Its TTL deletes it %s seconds after it finishes, and %s.", job.ID, ttl, job.Sync().Restore.Reason),
				Remedy:  "Remove the TTL, and give the Job a new name when it should run again.",
				Fix: &lint.Fix{
					Title: "Remove " + ttlKey,
					Risk:  "the finished Job then stays, and its template cannot change",
					Edits: []object.Edit{object.Remove(ttlPath(job))},
				},
			})
		}
	},
}

// runsAgain is reruns, but for a Job that only the install renders.
func runsAgain(job *graph.Node) bool {
	return reruns(job) && (job.Dropped != object.NotInstalling || !upgrades(job))
}
