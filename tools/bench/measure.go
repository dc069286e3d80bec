package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// sample is the cost of one run.
type sample struct {
	wall, cpu time.Duration
	// peakMiB is 0 where the system does not tell. On Linux it is never below the
	// benchmark's own, which therefore holds no input or large report in memory.
	peakMiB float64
}

// contender is one side of a comparison.
type contender struct {
	name string
	run  func() (sample, error)
}

// command is a program at work in a folder.
type command struct {
	dir  string
	args []string
	// env replaces the environment, unless it is nil.
	env []string
	// mayFind accepts exit status 1, by which a linter says that it has findings.
	mayFind bool
	// cache is prunelint's folder, which is emptied before each run if cold is set.
	cache string
	cold  bool
}

func (c command) cachedIn(dir string) command {
	c.cache, c.cold = dir, false
	return c
}

func (c command) as(name string) contender {
	return contender{name, func() (sample, error) { return c.run(nil) }}
}

// run discards the output if stdout is nil.
func (c command) run(stdout io.Writer) (sample, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.dir, c.env, stdout, &stderr
	if c.cache != "" {
		cmd.Env = append(cmd.Environ(), "PRUNELINT_CACHE_DIR="+c.cache)
	}
	if c.cold {
		if err := os.RemoveAll(c.cache); err != nil {
			return sample{}, err
		}
	}
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || !c.mayFind || exit.ExitCode() != 1) {
		lastWords := stderr.Bytes()[max(0, stderr.Len()-1024):]
		return sample{}, fmt.Errorf("%s: %w: %s", strings.Join(c.args, " "), err, bytes.TrimSpace(lastWords))
	}
	state := cmd.ProcessState
	return sample{wall, state.UserTime() + state.SystemTime(), peakMiB(state)}, nil
}

// race runs the contenders in turn, so that a busy moment falls on all alike, and
// prints and returns their medians. The first round only warms the file cache.
func (b *bench) race(runs int, contenders ...contender) ([]sample, error) {
	samples := make([][]sample, len(contenders))
	for round := range runs + 1 {
		for i, c := range contenders {
			s, err := c.run()
			if err != nil {
				return nil, err
			}
			if round > 0 {
				samples[i] = append(samples[i], s)
			}
		}
	}
	medians := make([]sample, len(contenders))
	for i, c := range contenders {
		m := sample{
			wall:    median(samples[i], func(s sample) time.Duration { return s.wall }),
			cpu:     median(samples[i], func(s sample) time.Duration { return s.cpu }),
			peakMiB: median(samples[i], func(s sample) float64 { return s.peakMiB }),
		}
		b.say("%-36s %8.3f s wall %8.3f s CPU %6.0f MiB", c.name, m.wall.Seconds(), m.cpu.Seconds(), m.peakMiB)
		medians[i] = m
	}
	return medians, nil
}

// against races prunelint, which is the first contender, with any peers, and judges
// its share of the fastest peer's wall time. It returns prunelint's medians.
func (b *bench) against(what string, target float64, runs int, contenders ...contender) (sample, error) {
	medians, err := b.race(runs, contenders...)
	if err != nil {
		return sample{}, err
	}
	if len(medians) > 1 {
		fastest := slices.MinFunc(medians[1:], func(a, b sample) int { return cmp.Compare(a.wall, b.wall) })
		b.judge(what, ratio(medians[0].wall, fastest.wall), target)
	}
	return medians[0], nil
}

func median[T time.Duration | float64](samples []sample, of func(sample) T) T {
	var figures []T
	for _, s := range samples {
		figures = append(figures, of(s))
	}
	slices.Sort(figures)
	return (figures[(len(figures)-1)/2] + figures[len(figures)/2]) / 2
}

func ratio(a, b time.Duration) float64 { return a.Seconds() / b.Seconds() }
