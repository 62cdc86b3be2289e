package folder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/myelin/myelin/internal/base/retry"
	"github.com/myelin/myelin/internal/store/journal"
	"github.com/myelin/myelin/topology"
)

// ErrUnsettled is the error for a file that is still being written.
var ErrUnsettled = errors.New("it is still being written")

// Refresh returns once the journal knows what lies at path, whether or not a
// node wants it. If orAbsent is set, a missing file needs no recording, and
// anything else that is no file is an error.
func (t *Tree) Refresh(ctx context.Context, path string, orAbsent bool) error {
	var waited time.Duration // by the pauses asked for, so that a stall of this process does not count
	backoff := retry.Backoff{First: 200 * time.Microsecond, Longest: 20 * time.Millisecond}
	for pause := backoff.First; ; pause = backoff.Next(pause) {
		if fresh, err := t.fresh(path, orAbsent); fresh || err != nil {
			return err
		}
		if waited += pause; waited > t.patience() {
			return fmt.Errorf("cannot take %s: %w, or cannot be read", path, ErrUnsettled)
		}
		t.hint(path, needed)
		if newSignal().wait(ctx, pause); ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

// Vacant reports whether nothing lies at p. Unlike [Tree.Refresh], it never waits, and
// so does not ask a mount, which may be a network share. Nor does it ask the disk about a
// watched folder: a file too new to have been heard of counts as made just after, and is not replaced.
func (t *Tree) Vacant(p string) bool {
	if t.mountOf(p) != nil {
		return false
	}
	t.mu.Lock()
	_, hinted := t.intake.hints[p]
	_, unsettled := t.intake.unsettled[p]
	doubt := hinted || unsettled || t.claimed[p] || t.intake.scanning || len(t.intake.scans) > 0
	t.mu.Unlock()
	if k, err := t.known(p); !doubt && err == nil && k == (known{}) && t.watcher.hears(p) {
		return true
	}
	info, err := t.stat(p)
	return info == nil && err == nil
}

// RefreshAll is [Tree.Refresh] for many files, which it has recorded together.
func (t *Tree) RefreshAll(ctx context.Context, paths []string) error {
	for _, path := range paths {
		t.hint(path, needed|unhurried)
	}
	var errs []error
	for _, path := range paths {
		errs = append(errs, t.Refresh(ctx, path, false))
	}
	return cmp.Or(errs...)
}

func (t *Tree) fresh(path string, orAbsent bool) (bool, error) {
	if m := t.mountOf(path); m != nil && (m.Tail || rootOf(m) == nil || t.stateOf(m).suspended != "") {
		return true, nil // the journal's copy is all that there is
	}
	if t.justLeft(path) {
		if info, _ := t.stat(path); info == nil {
			return true, nil // likewise
		}
	}
	if orAbsent {
		if info, err := t.stat(path); info == nil {
			return true, err
		} else if stampOf(info) == absent {
			return false, notAFile(path)
		}
	}
	t.claim(path)
	defer t.release(path)
	info, err := t.stat(path)
	if err != nil {
		return false, err
	}
	now := stampOf(info)
	k, err := t.known(path)
	fresh := k.Stamp == now && (k.Version != 0 || k.torn || now == absent)
	if !fresh && now.Size > t.settings().MaxFile {
		return false, TooLarge(path, now.Size, t.settings().MaxFile)
	}
	return fresh, err
}

// Unrecorded returns the files that match a pattern, and were seen but not recorded.
func (t *Tree) Unrecorded(ctx context.Context, pattern *topology.Pattern) (paths []string, err error) {
	select {
	case <-t.started:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	err = t.eachPresent(pattern.Prefix(), func(path string, d journal.OnDisk) {
		if d.Version == 0 && d.Stamp.Size <= t.settings().MaxFile && pattern.Match(path) && !t.LeftOut(path) {
			paths = append(paths, path)
		}
	})
	return paths, err
}
