package folder

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/myelin/myelin/topology"
)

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
	return scanned && state.suspended == "" && (present || rootOf(m) != nil)
}

// isOwn reports whether a folder on a mount is one of the circuit's own.
func (t *Tree) isOwn(folder fs.FileInfo) bool {
	return slices.ContainsFunc(t.Skip, func(name string) bool {
		own, err := os.Stat(name)
		return err == nil && os.SameFile(own, folder)
	})
}

// scanMount scans a folder of a mount. A mount that was added later starts from
// now, and one that is suspended is left as it was last known.
func (t *Tree) scanMount(m *topology.Mount, folder string, first bool) (err error) {
	t.mounting.Lock()
	defer t.mounting.Unlock()
	if !slices.Contains(t.settings().Mounts, *m) { // a reload came between
		return nil
	}
	t.mu.Lock()
	was, scanned := t.mounts[m.Name]
	recount := folder == m.Name && t.intake.recounts[m.Name]
	if recount {
		delete(t.intake.recounts, m.Name)
	}
	t.mu.Unlock()
	now, c, resumes := was, census{}, !scanned || was.suspended != ""
	if root := rootOf(m); resumes || recount || root == nil || folderIdentity(m, root) != was.folder || was.pardoned != nil {
		folder = m.Name
		now, c, err = t.assess(m, was)
	}
	if err == nil && resumes && now.suspended == "" {
		if err = t.inherit(m.Name); err == nil {
			err = t.recoverLate(m)
		}
		if err == nil {
			err = t.seeIfNew(m)
		}
	}
	if err != nil {
		now = was // to be tried again at its next poll
	}
	if folder == m.Name {
		now.scanned = time.Now()
	}
	if err == nil || scanned {
		t.mu.Lock()
		t.mounts[m.Name] = now
		t.mu.Unlock()
	}
	if err != nil || now.suspended != "" {
		return err
	}
	if resumes {
		t.retryWrites()
	}
	t.releaseDeletions(c)
	return t.scanFolder(folder, first, false)
}

// duePolls returns the mounts that are to be scanned now, and how long it is
// until the next is. The caller holds t.mu.
func (t *Tree) duePolls() (due []string, next time.Duration) {
	next = slowScan
	for _, m := range t.settings().Mounts {
		// However large the mount, counting its files takes a tenth of the time at most.
		every, state := m.Poll, t.mounts[m.Name]
		if state.suspended != "" {
			every = max(suspendedPoll, 10*state.took)
		} else if t.intake.recounts[m.Name] {
			every = max(time.Millisecond, 10*state.took)
		}
		if left := every - time.Since(state.scanned); every > 0 && left <= 0 {
			due = append(due, m.Name)
		} else if every > 0 {
			next = min(next, left)
		}
	}
	return due, next
}
