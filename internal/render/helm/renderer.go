package helm

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"runtime"
	"slices"

	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/parallel"
	"github.com/prunelint/prunelint/internal/reads"
)

// Renderer renders charts in worker processes, because a template cannot be
// interrupted from inside its own. It is safe for concurrent use.
type Renderer struct {
	limits limits
	// slots holds one token for each worker that may run at once.
	slots chan struct{}
	idle  chan *process
}

// NewRenderer returns a Renderer, which starts no worker until it meets a chart.
func NewRenderer() *Renderer {
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	return &Renderer{limits: defaultLimits, slots: make(chan struct{}, workers), idle: make(chan *process, workers)}
}

// Close stops the workers. Call it when no Render is running.
func (r *Renderer) Close() {
	parallel.Each(len(r.idle), func(int) { (<-r.idle).stop() })
}

// Render returns the release's objects with its hooks and tests. Whatever goes
// wrong is a gap or a fault in the batch, beside the objects that did render.
// The objects have not been through yamlfile.Check.
// find, which may be nil, looks for the dependencies that the files lack.
func (r *Renderer) Render(ctx context.Context, fsys fs.FS, rel Release, find Finder) object.Batch {
	r.slots <- struct{}{}
	defer func() { <-r.slots }()

	rel.Chart = path.Clean(rel.Chart)
	g := gatherer{fsys: fsys, release: rel, find: find, limits: r.limits}
	files, batch := g.gather()
	if len(batch.Faults) > 0 {
		return batch
	}
	req := request{Release: rel, Bundle: files, Limits: r.limits, Unreadable: len(batch.Gaps) > 0}
	// The first template that meets a limit is set aside, so that the others
	// are still linted. A second ends the render: each may cost seconds.
	for range 2 {
		rendered, err := r.call(ctx, req)
		batch.Transient = batch.Transient || err != nil
		if exceeded, ok := errors.AsType[*limitError](err); ok {
			batch.Faults = append(batch.Faults, cutShort(exceeded.at.Place, exceeded.Error(), "Look for a loop, a recursion or a YAML alias that grows without end."))
			if req.Skip = exceeded.at.Template; req.Skip != "" {
				continue
			}
		} else if ctx.Err() != nil {
			batch.Add(object.Batch{Transient: true, Gaps: []object.Gap{{Reason: "The render was interrupted.", Place: req.chartPlace()}}})
		} else if err != nil {
			batch.Faults = append(batch.Faults, cutShort(req.chartPlace(), fmt.Sprintf("The chart %s was not rendered: %v.", rel.Chart, err),
				"Run prunelint again, on a machine with memory and processes to spare."))
		}
		// Files that are not read again may grow, and must not take the chart past its limit unseen.
		if batch.Add(rendered); !batch.Transient && g.bytes+size(len(rendered.Unused))*reads.MaxSmall <= r.limits.Chart/2 {
			batch.Alone, batch.Unused = rendered.Alone, rendered.Unused
		}
		break
	}
	return batch
}

// call has an idle or a new worker render the request.
func (r *Renderer) call(ctx context.Context, req request) (object.Batch, error) {
	if err := ctx.Err(); err != nil {
		return object.Batch{}, err
	}
	var p *process
	select {
	case p = <-r.idle:
	default:
		var err error
		if p, err = startProcess(); err != nil {
			return object.Batch{}, fmt.Errorf("its worker process did not start: %w", err)
		}
	}
	disarm := context.AfterFunc(ctx, p.kill)
	batch, at, err := p.exchange(req)
	if disarm() && err == nil {
		r.idle <- p
		return batch, nil
	}
	p.stop()
	if ctx.Err() != nil {
		return object.Batch{}, ctx.Err()
	}
	switch state := p.cmd.ProcessState; {
	case state.ExitCode() == exitCPU:
		err = &limitError{at, fmt.Sprintf("%s of processor time", req.Limits.CPU)}
	case state.ExitCode() == exitMemory || p.stderr.tellsOfMemory():
		err = &limitError{at, fmt.Sprintf("%s of memory", req.Limits.Memory)}
	default:
		err = fmt.Errorf("its worker process ended with %s while on %s", state, at.File)
	}
	return object.Batch{}, err
}

// limitError is a limit that ended a worker.
type limitError struct {
	at    progress
	limit string
}

func (e *limitError) Error() string {
	return fmt.Sprintf("Rendering %s went over the limit of %s.", e.at.File, e.limit)
}

// process is the parent's end of a worker.
type process struct {
	cmd      *exec.Cmd
	requests *gob.Encoder
	replies  *gob.Decoder
	stderr   crashLog
}

func startProcess() (*process, error) {
	// A program that does not know the argument would run as itself again,
	// and a test binary would do so without end.
	if !canServe.Load() {
		return nil, errors.New("this program does not call helm.ServeIfWorker")
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(self, workerArgument)}
	// One thread renders and one watches. The collector is set here, so that it rests while packages initialize.
	p.cmd.Env = append(os.Environ(), "GOMAXPROCS=2", "GOGC=400")
	p.cmd.Stderr = &p.stderr
	var stdin io.Writer
	if stdin, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.requests, p.replies = gob.NewEncoder(stdin), gob.NewDecoder(stdout)
	return p, p.cmd.Start()
}

// exchange also returns how far the worker got, in case it dies.
func (p *process) exchange(req request) (object.Batch, progress, error) {
	at := progress{File: req.Release.Chart, Place: req.chartPlace()}
	err := req.encode(p.requests)
	for err == nil {
		var answer reply
		if err = p.replies.Decode(&answer); answer.Done {
			return answer.Batch, at, err
		} else if err == nil {
			at = answer.Progress
		}
	}
	return object.Batch{}, at, err
}

func (p *process) kill() { _ = p.cmd.Process.Kill() } // fails only if it has ended

func (p *process) stop() {
	p.kill()
	_ = p.cmd.Wait() // the outcome is in ProcessState
}

// crashLog keeps the start of a worker's standard error. It is never shown,
// as it may quote values.
type crashLog []byte

func (l *crashLog) Write(text []byte) (int, error) {
	const keep = 4 << 10
	*l = append(*l, text[:min(len(text), keep-len(*l))]...)
	return len(text), nil
}

// tellsOfMemory reports whether the Go runtime gave up before the watchdog did.
func (l *crashLog) tellsOfMemory() bool {
	return slices.ContainsFunc([]string{"out of memory", "cannot allocate memory", "stack overflow", "pthread_create failed"},
		func(words string) bool { return bytes.Contains(*l, []byte(words)) })
}
