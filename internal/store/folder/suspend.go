package folder

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/myelin/myelin/internal/store/journal"
	"github.com/myelin/myelin/topology"
)

const (
	// suspendedPoll is how often a suspended mount is looked at.
	suspendedPoll = time.Second
	// returnPause is how long no more of its files must have come back before a
	// mount goes on without the rest, which may be on their way from a backup.
	returnPause = 3 * time.Second
	// suspendedNote says why a mount is suspended, for when no circuit runs.
	suspendedNote = "suspended "
)

var errSuspended = errors.New("its mount is suspended")

type mountState struct {
	// suspended says why, and what to do.
	suspended string
	// lost is how many files a suspended mount lacks, and has since lostAt.
	lost   int
	lostAt time.Time
	// witness is a file whose presence shows that the folder is no bare mount point.
	witness string
	// pardoned holds the files whose loss a person is confirming.
	pardoned map[string]bool
	// cleared is that of the last census, since the new file that it rests on does not stay new.
	cleared map[string]bool
	// folder is the identity of the folder at the last census, which took so long.
	folder  string
	took    time.Duration
	scanned time.Time
}

func (t *Tree) stateOf(m *topology.Mount) mountState {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.mounts[m.Name]
}

// assess decides whether a mount is suspended, and records that. The caller holds t.mounting.
func (t *Tree) assess(m *topology.Mount, was mountState) (now mountState, c census, err error) {
	now = mountState{pardoned: was.pardoned}
	if root := rootOf(m); root == nil {
		t.watcher.drop(m.Name)
		now.suspended = "its folder " + m.Path + " is missing; bring it back, or correct the mount's path"
	} else {
		c, err = t.takeCensus(m, root)
		if _, lost := c.loss(m); err == nil && lost && was.suspended == "" {
			c, err = t.takeCensus(m, root) // a folder may have been moved under the first
		}
		if err != nil {
			return was, c, err
		}
		now.folder, now.witness, now.took = folderIdentity(m, root), c.witness, time.Since(c.began)
		now.cleared = c.cleared
		now.weigh(m, was, c)
	}
	if now.suspended != "" && (was.suspended == "" || (was.lost == 0) != (now.lost == 0)) {
		t.Log.Warn().Str("mount", m.Name).Msg("the mount is suspended: " + now.suspended)
	} else if now.suspended == "" && was.suspended != "" {
		t.Log.Info().Str("mount", m.Name).Msg("the mount is in use again")
	}
	return now, c, t.noteState(m, now)
}

// weigh suspends a mount for what a census found it to have lost.
func (s *mountState) weigh(m *topology.Mount, was mountState, c census) {
	loss, lost := c.loss(m)
	if s.lost, s.lostAt = c.all.lost, was.lostAt; s.lost != was.lost {
		s.lostAt = c.began
	}
	switch {
	case lost:
		s.suspended = fmt.Sprintf("%d of its %d files went from %s at once, such as %s. Nothing in it is taken or deleted, and writes to it wait. "+
			"Bring the files back, as by plugging in the disk; or, if they are gone for good, run `myelin confirm %s`",
			loss.lost, loss.known, m.Path, c.example, m.Name)
	case was.lost > 0 && s.lost > 0 && !m.Tail && s.pardoned == nil && time.Since(s.lostAt) < returnPause:
		s.suspended = "its files are coming back; it goes on when they all have, or no more come"
	default:
		s.lost = 0
	}
}

func (t *Tree) noteState(m *topology.Mount, s mountState) error {
	notes := map[string]string{suspendedNote + m.Name: s.suspended}
	if s.suspended == "" {
		notes[folderNote+m.Name] = s.folder
	}
	return t.setNotes(notes)
}

// hasLost reports whether a mount's folder, or most of what was in it, is gone.
// If not, it returns a file that is there, if any is.
func (t *Tree) hasLost(m *topology.Mount) (lost bool, witness string, err error) {
	root := rootOf(m)
	if root == nil {
		return true, "", nil
	}
	c, err := t.takeCensus(m, root)
	_, lost = c.loss(m)
	return lost, c.witness, err
}

// mayWrite returns an error unless a mount can be written now. No notification
// tells that a disk has gone, so it looks for itself.
func (t *Tree) mayWrite(m *topology.Mount) error {
	state := t.stateOf(m)
	switch {
	case !m.Writable:
		return fmt.Errorf("the mount %s is read-only now", m.Name)
	case state.suspended != "" || t.isLate(m):
		return errSuspended
	case state.witness != "":
		if info, _ := lstat(t.abs(state.witness)); info != nil {
			return nil
		}
	}
	lost, witness, err := t.hasLost(m)
	t.mu.Lock()
	defer t.mu.Unlock()
	if lost {
		t.intake.recounts[m.Name], t.intake.scans[m.Name] = true, true
		t.intake.scanWake.raise()
		return errSuspended
	}
	if state, ok := t.mounts[m.Name]; ok && err == nil {
		state.witness = witness
		t.mounts[m.Name] = state
	}
	return err
}

// Confirm takes the files that a suspended mount lacks as deleted, and puts the
// mount to use again. It returns how many they were, once that is durable.
func (t *Tree) Confirm(ctx context.Context, name string) (int, error) {
	m := t.mountOf(name)
	if m == nil || m.Name != name {
		return 0, fmt.Errorf("there is no mount %q to confirm", name)
	}
	t.confirming.Lock()
	defer t.confirming.Unlock()
	root := rootOf(m)
	if root == nil {
		return 0, nil
	}
	c, err := t.takeCensus(m, root)
	if _, lost := c.loss(m); err != nil || !lost && t.stateOf(m).suspended == "" {
		return 0, err
	}
	t.pardon(m, c.missing)
	defer t.pardon(m, nil)
	if err := t.scanMount(m, m.Name, false); err != nil {
		return 0, err
	}
	for _, path := range c.missing {
		for t.awaitsDeletion(m, path) {
			if newSignal().wait(ctx, 5*time.Millisecond); ctx.Err() != nil {
				return 0, ctx.Err()
			}
		}
	}
	return len(c.missing), t.Sync()
}

func (t *Tree) pardon(m *topology.Mount, paths []string) {
	t.mounting.Lock()
	defer t.mounting.Unlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	state, ok := t.mounts[m.Name]
	if !ok {
		return // a reload came between
	}
	if state.pardoned = nil; paths != nil {
		state.pardoned = make(map[string]bool, len(paths))
	}
	for _, path := range paths {
		state.pardoned[path] = true
	}
	t.mounts[m.Name] = state
}

func (t *Tree) awaitsDeletion(m *topology.Mount, path string) bool {
	k, unknown := t.known(path)
	info, hidden := t.stat(path)
	return unknown == nil && hidden == nil && k.Stamp != absent && stampOf(info) == absent && t.available(m, false)
}

// Suspended says, by name, why each suspended mount is.
func (t *Tree) Suspended() map[string]string {
	suspended := map[string]string{}
	for _, m := range t.settings().Mounts {
		if why := t.stateOf(&m).suspended; why != "" {
			suspended[m.Name] = why
		}
	}
	return suspended
}

// WasSuspended is [Tree.Suspended] as of the circuit's last run.
func WasSuspended(v *journal.View, mounts []topology.Mount) map[string]string {
	suspended := map[string]string{}
	for _, m := range mounts {
		if why := v.Meta(suspendedNote + m.Name); why != "" {
			suspended[m.Name] = why
		}
	}
	return suspended
}
