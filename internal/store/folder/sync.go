package folder

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/myelin/myelin/internal/base/outage"
	"github.com/myelin/myelin/internal/store/journal"
)

// syncDelay gathers files into one sync, and leaves it time to end within a second.
const syncDelay = 700 * time.Millisecond

func (t *Tree) syncLoop(ctx context.Context) {
	for failing := false; ; {
		t.dirty.wait(ctx, 0)
		if newSignal().wait(ctx, syncDelay); ctx.Err() != nil {
			return
		}
		err := t.Sync()
		if err != nil && !outage.Report(t.Log, err) && !failing {
			t.Log.Error().Err(err).Msg("cannot sync the folder; its files are safe in the journal, and it is tried again")
		}
		failing = err != nil
		t.mu.Lock()
		if failing || len(t.displaced) > 0 {
			t.dirty.raise()
		}
		t.mu.Unlock()
	}
}

// Sync makes the folder durable, and then tells the journal so. After a crash,
// only the files that it has not been told of are in doubt.
func (t *Tree) Sync() error {
	t.syncing.Lock()
	defer t.syncing.Unlock()
	t.mu.Lock()
	batch := maps.Clone(t.unsynced)
	maps.DeleteFunc(batch, func(_ string, k known) bool { return k.torn })
	replaced := slices.Collect(maps.Keys(t.displaced))
	t.mu.Unlock()

	if err := t.Disk.Sync(t.namesToSync(batch)...); err != nil {
		return err
	}
	// In pieces, so that no activation's commit waits long behind this one.
	for paths := range slices.Chunk(slices.Sorted(maps.Keys(batch)), 512) {
		if err := t.Journal.Write(func(tx *journal.Tx) {
			for _, p := range paths {
				tx.SetSynced(p, batch[p].OnDisk)
			}
			tx.SettleOwed()
		}); err != nil {
			return err
		}
	}
	t.mu.Lock()
	maps.DeleteFunc(t.unsynced, func(p string, k known) bool {
		synced, ok := batch[p]
		return ok && synced == k
	})
	t.mu.Unlock()

	var errs []error
	for _, p := range replaced {
		t.claim(p)
		errs = append(errs, t.reclaim(p, true))
		t.release(p)
	}
	return errors.Join(append(errs, t.syncStages())...)
}

// namesToSync returns the recorded files of a batch, and the folders above them.
func (t *Tree) namesToSync(batch map[string]known) []string {
	var names []string
	folders := map[string]bool{}
	for p, k := range batch {
		if m := t.mountOf(p); k.Version == 0 || m != nil && !m.Writable {
			continue
		}
		if k.Stamp != absent {
			names = append(names, t.abs(p))
		}
		for folder := path.Dir(p); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
			names = append(names, t.abs(folder))
		}
	}
	return names
}
