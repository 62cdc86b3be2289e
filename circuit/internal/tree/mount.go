package tree

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/myelin/myelin/topology"
)

// suspendedPoll is how often a missing mount is looked for.
const suspendedPoll = time.Second

type mountState struct {
	suspended bool
	scanned   time.Time
}

func (t *Tree) mountOf(path string) *topology.Mount {
	return (&topology.Topology{Mounts: t.settings().Mounts}).MountOf(path)
}

func (t *Tree) abs(path string) string {
	if m := t.mountOf(path); m != nil {
		return filepath.Join(m.Path, filepath.FromSlash(path[len(m.Name):]))
	}
	return filepath.Join(t.Dir, filepath.FromSlash(path))
}

// pathsOf is the reverse of abs. Mounts may overlap, so there can be several.
func (t *Tree) pathsOf(name string) (paths []string) {
	below := func(root string) (string, bool) {
		rest, ok := strings.CutPrefix(name, strings.TrimSuffix(root, string(filepath.Separator)))
		return filepath.ToSlash(rest), ok && (rest == "" || os.IsPathSeparator(rest[0]))
	}
	if rest, ok := below(filepath.Clean(t.Dir)); ok {
		return []string{strings.TrimPrefix(rest, "/")}
	}
	for _, m := range t.settings().Mounts {
		if rest, ok := below(m.Path); ok && !strings.Contains(rest, "/.") {
			paths = append(paths, m.Name+rest)
		}
	}
	return paths
}

// rootOf returns nil for a mount whose folder is missing. The folder may be a link.
func rootOf(m *topology.Mount) fs.FileInfo {
	if info, err := os.Stat(m.Path); err == nil && info.IsDir() {
		return info
	}
	return nil
}

// available reports whether a mount's files mean what they seem to. If the file
// in question is present, its folder is too.
func (t *Tree) available(m *topology.Mount, present bool) bool {
	t.mu.Lock()
	state, scanned := t.mounts[m.Name]
	t.mu.Unlock()
	return scanned && !state.suspended && (present || rootOf(m) != nil)
}

// isOwn reports whether a folder on a mount is one of the circuit's own.
func (t *Tree) isOwn(folder fs.FileInfo) bool {
	return slices.ContainsFunc(t.Skip, func(name string) bool {
		own, err := os.Stat(name)
		return err == nil && os.SameFile(own, folder)
	})
}

// scanMount scans a folder of a mount. A mount that was added later starts from
// now, and one whose folder is missing is left as it was last known.
func (t *Tree) scanMount(m *topology.Mount, folder string, first bool) error {
	t.mounting.Lock()
	defer t.mounting.Unlock()
	if !slices.Contains(t.settings().Mounts, *m) { // a reload came between
		return nil
	}
	t.mu.Lock()
	was, scanned := t.mounts[m.Name]
	t.mu.Unlock()
	now := mountState{suspended: rootOf(m) == nil, scanned: was.scanned}
	if !scanned || was.suspended || now.suspended || folder == m.Name {
		folder, now.scanned = m.Name, time.Now()
	}
	var err error
	switch {
	case now.suspended && !was.suspended:
		t.watcher.drop(m.Name)
		t.Log.Warn().Str("mount", m.Name).Str("folder", m.Path).Msg("the mount's folder is missing, so it is suspended until that is back")
	case !now.suspended && (!scanned || was.suspended):
		if err = t.recoverLate(m); err == nil {
			err = t.seeIfNew(m)
		}
	}
	if err != nil {
		return err
	}
	t.mu.Lock()
	t.mounts[m.Name] = now
	t.mu.Unlock()
	if now.suspended {
		return nil
	}
	return t.scanFolder(folder, first, false)
}

// duePolls returns the mounts that are to be scanned now, and how long it is
// until the next is. The caller holds t.mu.
func (t *Tree) duePolls() (due []string, next time.Duration) {
	next = slowScan
	for _, m := range t.settings().Mounts {
		every, state := m.Poll, t.mounts[m.Name]
		if state.suspended {
			every = suspendedPoll
		}
		if left := every - time.Since(state.scanned); every > 0 && left <= 0 {
			due = append(due, m.Name)
		} else if every > 0 {
			next = min(next, left)
		}
	}
	return due, next
}

// Suspended says, by name, which mounts have no folder.
func (t *Tree) Suspended() map[string]string {
	t.mu.Lock()
	defer t.mu.Unlock()
	suspended := map[string]string{}
	for _, m := range t.settings().Mounts {
		if t.mounts[m.Name].suspended {
			suspended[m.Name] = "its folder " + m.Path + " is missing"
		}
	}
	return suspended
}
