package rules

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
)

var jobTTLInvalid = lint.Rule{
	Name: "job-ttl-invalid", Pack: lint.Jobs, Severity: lint.Error,
	Check: func(p *lint.Pass) {
		for _, n := range ofKind(p.Graph, kinds.Job, kinds.CronJob) {
			faults := ttlFaults(n)
			if len(faults) == 0 {
				checkShortTTL(p, n)
				continue
			}
			f := lint.Finding{
				Site:    lint.At(n, faults[0].path),
				Message: faults[0].message,
				Remedy:  fmt.Sprintf("Write a whole number of seconds at %s.", ttlPath(n)),
			}
			if text := n.Body.At(f.Path).Str(); strings.ContainsAny(text, "${") {
				// Where no deployer is declared, some script may fill the placeholder in.
				f.Note, f.NoFix = n.App.DiscoveredBy != graph.Declared, "the value is a placeholder"
			} else {
				f.Fix = mendTTL(n, faults, p.Settings)
			}
			if reruns(n) {
				f.Remedy = "Remove it: a TTL that worked would make this Job run again."
			}
			report(p, f)
		}
	},
}

// checkShortTTL reports a Job that may be gone while its deployer waits for it.
// One that then runs again is job-ttl-reruns', whose remedy ends both harms.
func checkShortTTL(p *lint.Pass, job *graph.Node) {
	wait := int64(job.App.Deployer.Traits().WaitsForJobs.Seconds())
	ttl, set := job.Body.At(ttlPath(job)).Int()
	if job.GroupKind != kinds.Job || !set || ttl >= wait || job.Sync().Hook != nil || runsAgain(job) {
		return
	}
	enough := max(wait, int64(p.Settings.TTL))
	p.Report(lint.Finding{
		Site: lint.At(job, ttlPath(job)), Unsure: true,
		Message: fmt.Sprintf("%s has a TTL of %d seconds, and its release waits for it for up to %d. If it is gone before all else is ready, "+
			"Helm 3 and helm-controller before 1.5 fail the release with \"not found\".", job.ID, ttl, wait),
		Remedy: fmt.Sprintf("Raise %s to %d or more, or make the Job a hook.", ttlKey, wait),
		Fix: &lint.Fix{
			Title: fmt.Sprintf("Set %s to %d", ttlKey, enough), Risk: "finished Jobs then stay for longer than was meant",
			Edits: []object.Edit{object.Set(ttlPath(job), object.Int(enough))},
		},
	})
}

type ttlFault struct {
	path    object.Path
	message string
}

func ttlFaults(n *graph.Node) (faults []ttlFault) {
	for _, path := range writtenTTLs(n) {
		var message string
		ttl := n.Body.At(path)
		switch seconds, whole := ttl.Int(); {
		case path != ttlPath(n):
			message = fmt.Sprintf("%s sets %s, which is not a field. The manifest is rejected, or the TTL is dropped.", n.ID, path)
		case n.Unknown(ttl.Str()):
			continue
		case ttl.Type() != object.NumberType:
			message = fmt.Sprintf("%s has the TTL %s, which is a %s. The API server rejects it.", n.ID, ttl, ttl.Type())
		case !whole || seconds < 0 || seconds > math.MaxInt32:
			message = fmt.Sprintf("%s has the TTL %s, which is not a whole number from 0 to %d. The API server rejects it.", n.ID, ttl, math.MaxInt32)
		case ttl.IsOctal() && seconds > 7:
			message = fmt.Sprintf("%s has the TTL %s, which its leading zero makes octal: %d seconds.", n.ID, ttl.Text(), seconds)
		default:
			continue
		}
		faults = append(faults, ttlFault{path, message})
	}
	return faults
}

// meantSeconds returns the TTL that a value's author had in mind.
func meantSeconds(ttl object.Value) (int64, bool) {
	text := strings.TrimSpace(ttl.Text())
	seconds, err := strconv.ParseFloat(text, 64)
	if days, ok := strings.CutSuffix(text, "d"); ok {
		seconds, err = strconv.ParseFloat(days, 64)
		seconds *= (24 * time.Hour).Seconds()
	} else if err != nil {
		var d time.Duration
		d, err = time.ParseDuration(text)
		seconds = d.Seconds()
	}
	return int64(math.Ceil(seconds)), err == nil && seconds >= 0 && seconds <= math.MaxInt32
}

func mendTTL(n *graph.Node, faults []ttlFault, settings lint.Settings) *lint.Fix {
	home, drop := ttlPath(n), reruns(n)
	fix := &lint.Fix{Title: "Remove the TTL", Risk: "finished Jobs then stay for longer than was meant"}
	meant, homeIsSound := n.Body.At(faults[0].path), n.Body.At(home).Exists()
	for _, fault := range faults {
		if fault.path == home {
			meant, homeIsSound = n.Body.At(home), false
		} else {
			fix.Edits = append(fix.Edits, object.Remove(fault.path))
		}
	}
	seconds, ok := meantSeconds(meant)
	if !ok {
		seconds = int64(settings.TTL)
	}
	switch {
	case drop:
		fix.Edits = append(fix.Edits, object.Remove(home))
	case homeIsSound:
		fix.Title = "Remove the misplaced TTL"
	default:
		fix.Title, fix.Risk = fmt.Sprintf("Set %s to %d", home, seconds), "the TTL then takes effect, and deletes a Job that finished longer ago"
		if caution := mayRerun(n); caution != "" {
			fix.Risk += "; " + caution
		}
		fix.Edits = append([]object.Edit{object.Set(home, object.Int(seconds))}, fix.Edits...)
	}
	return fix
}
