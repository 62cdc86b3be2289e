//go:build unix

package circuit_test

import (
	"context"
	"errors"
	"io/fs"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAFailureOnAFullDiskUsesNoAttemptAndWaitsForRoom(t *testing.T) {
	r := newRig(t, `{id: n, watch: ["in/*"], emit: ["out/*"], retries: 1}`)
	var full atomic.Bool
	r.disk.set(func(op, name string) error {
		if full.Load() && op == "Write" {
			return &fs.PathError{Op: "write", Path: name, Err: syscall.ENOSPC}
		}
		return nil
	})
	r.do["n"] = func(ctx context.Context, in *activation) (updates, error) {
		if full.Load() {
			return nil, errors.New("exit status 1")
		}
		return forward(ctx, in)
	}
	r.run()
	full.Store(true)
	r.drop("in/a", "1")
	for range 5 {
		r.advance(time.Minute)
	}
	assert.Zero(t, r.node("n").Failed)
	assert.Contains(t, r.node("n").Reason, "the disk is full")
	assert.Len(t, r.got("n"), 1, "it does not run again in vain")

	full.Store(false)
	r.advance(time.Minute)
	assert.Equal(t, "1", r.file("out/a"))
}
