// Package sandbox runs a program confined, on Linux, with bubblewrap. Where
// that cannot be done, nothing runs. It knows no agent, tool or project: only
// folders and limits.
package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

// Workspace is where a program finds its workspace, and where it starts.
const Workspace = "/workspace"

// A Job is one run of a program.
type Job struct {
	Interpreter Interpreter
	Args        []string
	Input       string
	// Env is added to a clean environment, as NAME=value.
	Env []string
	// Workspace is the one folder of the host that it can write in.
	Workspace string
	ReadOnly  []Mount
	// Hidden paths stay out of sight even if they lie in a folder that is shown.
	Hidden  []string
	Network bool
	Limits  Limits
}

// A Mount shows the host's path From at the path At.
type Mount struct{ From, At string }

// Limits bound all the processes of a job together. Zero means the default.
type Limits struct {
	MemoryMB, DiskMB, Processes int
	Timeout                     time.Duration
}

func (l Limits) withDefaults() Limits {
	// The ceilings keep arithmetic on an absurd limit from overflowing.
	return Limits{
		MemoryMB:  min(cmp.Or(max(l.MemoryMB, 0), 512), 1<<30),
		DiskMB:    min(cmp.Or(max(l.DiskMB, 0), 1024), 1<<30),
		Processes: min(cmp.Or(max(l.Processes, 0), 32), 1<<16),
		Timeout:   cmp.Or(max(l.Timeout, 0), time.Minute),
	}
}

// A Result is how a program ended.
type Result struct {
	// Exit is 128 and the signal's number, if a signal ended it.
	Exit   int    `json:"exit"`
	Stdout string `json:"stdout"`
	Stderr string `json:"stderr"`
	// Stopped says which limit it passed, if any.
	Stopped string `json:"stopped,omitempty"`
}

// Unavailable says why this machine cannot run a job.
type Unavailable struct{ Cause, Cure string }

func (u *Unavailable) Error() string { return u.Cause + "; " + u.Cure }

// Run runs a job, and returns when all its processes are gone. An error is
// ctx's, or means that the program never started.
func Run(ctx context.Context, job Job) (Result, error) {
	job.Limits = job.Limits.withDefaults()
	result, err := run(ctx, job)
	return result, cmp.Or(ctx.Err(), err)
}

// Check tries an empty job, and returns an [*Unavailable] if it cannot be confined.
func Check(ctx context.Context) error {
	result, err := Run(ctx, Job{Interpreter: Shell, Args: []string{"-c", ":"}, Limits: Limits{Timeout: 20 * time.Second}})
	if err == nil && result.Exit != 0 {
		return &Unavailable{
			Cause: fmt.Sprintf("an empty confined program exits with %d: %s", result.Exit, cmp.Or(result.Stopped, result.Stderr)),
			Cure:  "see that /bin/sh works",
		}
	}
	return err
}
