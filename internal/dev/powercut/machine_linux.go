package powercut

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/myelin/myelin/internal/store/disk"
)

// ErrOff is the result of all that is tried after the cut.
var ErrOff = errors.New("the power is off")

// A Cut says how one life of a [Machine] ends.
type Cut struct {
	// At is the number of the write that does not happen. 0 means none.
	At int
	// Seed decides what becomes of all that was not synced.
	Seed uint64
	// Kill ends only the process: nothing is lost, and nothing becomes durable.
	Kill bool
}

// A Machine is a [disk.Disk] for all that lies below one folder. A change that
// bypasses it is noticed, and is as unsafe as any other until it is synced.
type Machine struct {
	// Ignores, if set, takes syncs out, to show that a test needs them.
	Ignores func(name string) bool

	root, vault string

	mu      sync.Mutex
	cut     Cut
	writes  int
	life    context.Context
	end     context.CancelFunc
	fault   error // of the model itself
	files   map[int64]*entry
	folders map[string]*entry
	logs    map[string]int64 // how much of each of SQLite's logs is synced
	saved   []*entry         // the files that are yet to be exposed
	left    []remnant        // what the cut has left
}

// New returns a machine that is off. What root holds is durable, and vault is an
// empty folder outside it, on the same file system.
func New(root, vault string) *Machine {
	m := &Machine{root: root, vault: vault, files: map[int64]*entry{}}
	m.settle()
	machines.Store(m, nil)
	return m
}

// Close lets go of the machine.
func (m *Machine) Close() { machines.Delete(m) }

// Boot puts on disk what the last cut left, and begins a life that lasts as long
// as the context that it returns. Whatever ran in the last life must have stopped.
func (m *Machine) Boot(ctx context.Context, next Cut) (context.Context, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.life != nil {
		m.restore()
	}
	m.cut, m.writes = next, 0
	m.life, m.end = context.WithCancel(ctx)
	return m.life, m.fault
}

// CutNext moves this life's cut to the next write.
func (m *Machine) CutNext() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cut.At = m.writes + 1
}

// Off ends this life now, if it has not ended, and returns how many writes it had.
func (m *Machine) Off() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.off()
	return m.writes
}

func (m *Machine) off() {
	if m.life.Err() == nil {
		m.left = m.remains()
		m.end()
	}
}

// Do counts as one write, and calls do if the power is still on. It is for
// whatever else a cut must fall before or after, such as an acknowledgement.
// names are the files whose names do changes.
func (m *Machine) Do(do func() error, names ...string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.life.Err() != nil {
		return ErrOff
	}
	if m.writes++; m.writes == m.cut.At {
		m.off()
		return ErrOff
	}
	err := do()
	for _, name := range names {
		folder, base := m.folder(filepath.Dir(name)), filepath.Base(name)
		folder.since[base] = append(folder.since[base], m.find(name))
	}
	return err
}

// Durably is [Machine.Do] for a change that its maker syncs, with no cut between.
// names are the files and folders that it syncs.
func (m *Machine) Durably(do func() error, names ...string) error {
	return m.Do(func() error {
		err := do()
		for _, name := range names {
			m.makeDurable(name)
		}
		return err
	})
}

// Write implements [disk.Disk].
func (m *Machine) Write(name string, data []byte) error {
	return m.Do(func() error { return disk.OS{}.Write(name, data) }, name)
}

// Append implements [disk.Disk].
func (m *Machine) Append(name string, data []byte) error {
	return m.Do(func() error { return disk.OS{}.Append(name, data) })
}

// Move implements [disk.Disk].
func (m *Machine) Move(from, to string) error {
	return m.Do(func() error { return disk.OS{}.Move(from, to) }, from, to)
}

// Swap implements [disk.Disk].
func (m *Machine) Swap(from, to string) error {
	return m.Do(func() error { return disk.OS{}.Swap(from, to) }, from, to)
}

// Sync implements [disk.Disk]. It does not wait for the real device.
func (m *Machine) Sync(names ...string) error {
	return m.Do(func() error {
		for _, name := range names {
			m.sync(name)
		}
		return nil
	})
}

// SyncOpen implements [disk.Disk].
func (m *Machine) SyncOpen(f *os.File) error {
	return m.Do(func() error {
		info, err := f.Stat()
		if err != nil {
			return err
		}
		m.find(f.Name()) // it may be new
		if e := m.files[disk.Inode(info)]; e != nil {
			m.makeDurable(e.kept)
		}
		return nil
	})
}

// Save puts data at name by a rename, as another program would, and syncs nothing.
// Such a file is only as safe as its writer made it, so until [Machine.Expose]
// a cut may undo the save and does not tear it. A save that changes nothing is
// never exposed, since no version and no result follows from it.
func (m *Machine) Save(name string, data []byte) error {
	return m.Do(func() error {
		draft := filepath.Join(m.vault, "draft")
		err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(draft, data, 0o666))
		if err == nil {
			f := m.find(draft)
			f.spared = true
			if before, _ := os.ReadFile(name); !bytes.Equal(before, data) {
				m.saved = append(m.saved, f)
			}
			err = os.Rename(draft, name)
		}
		return err
	}, name)
}

// Expose lets a cut tear the files that were saved so far.
func (m *Machine) Expose() error {
	return m.Do(func() error {
		for _, f := range m.saved {
			f.spared = false
		}
		m.saved = nil
		return nil
	})
}

func (m *Machine) holds(name string) bool { return strings.HasPrefix(name, m.root+"/") }

func (m *Machine) note(err error) { m.fault = errors.Join(m.fault, err) }
