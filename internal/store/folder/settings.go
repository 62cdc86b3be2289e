package folder

import (
	"slices"
	"time"

	"github.com/myelin/myelin/topology"
)

// Settings are what a reload can change.
type Settings struct {
	// Settle is how long a file must stay the same, or absent, to be taken.
	Settle  time.Duration
	MaxFile int64
	Mounts  []topology.Mount
}

func (t *Tree) settings() *Settings { return t.current.Load() }

// Configure changes the settings of a tree that has started.
func (t *Tree) Configure(s Settings) {
	old := t.settings()
	if old.Settle == s.Settle && old.MaxFile == s.MaxFile && slices.Equal(old.Mounts, s.Mounts) {
		return
	}
	if err := t.noteMounts(s.Mounts); err != nil {
		t.Log.Error().Err(err).Msg("cannot record the change of mounts")
	}
	t.mounting.Lock()
	for _, m := range old.Mounts {
		if !slices.Contains(s.Mounts, m) {
			t.watcher.drop(m.Name)
			t.mu.Lock()
			delete(t.mounts, m.Name)
			t.wasWritable[m.Name] = m.Writable
			t.mu.Unlock()
		}
	}
	t.current.Store(&s)
	t.mounting.Unlock()
	for i, m := range s.Mounts { // at once, since whatever is there by the first scan counts as older
		if !slices.Contains(old.Mounts, m) {
			if err := t.scanMount(&s.Mounts[i], m.Name, false); err != nil {
				t.Log.Error().Err(err).Str("mount", m.Name).Msg("cannot scan the mount")
			}
		}
	}
	t.Rescan()
}
