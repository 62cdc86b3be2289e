package folder

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/myelin/myelin/internal/store/disk"
	"github.com/myelin/myelin/internal/store/journal"
	"github.com/myelin/myelin/topology"
)

// An unplugged disk looks just like the deletion of all its files. So no deletion
// on a mount is believed until a census has shown that most of the mount is there.

// longestBurst is how long deletions are held while more files keep vanishing.
const longestBurst = time.Minute

// folderNote holds the identity of a mount's folder when it was last in use.
const folderNote = "folder of "

func folderIdentity(m *topology.Mount, root fs.FileInfo) string {
	return fmt.Sprint(disk.Inode(root), " ", m.Path)
}

// A tally says how many of some known files are lost.
type tally struct{ lost, known int }

// A census compares the files that a mount is known to have with its folder.
type census struct {
	began time.Time
	// missing holds the known files that are not at their paths. Those that were
	// moved within the mount, or deleted on purpose, are not lost.
	missing []string
	// used counts the files that a node watches, writes or has read.
	all, used tally
	// example is one of the lost files, and witness any file that is there.
	example, witness string
	// replaced is set if the folder is another than the one last in use.
	replaced bool
	// strangers is set if there are files in place of the lost ones.
	strangers bool
	// cleared holds the missing files that were taken out of a folder which is still in use.
	cleared map[string]bool
}

// loss returns what speaks for suspending the mount, if anything does.
func (c census) loss(m *topology.Mount) (tally, bool) {
	emptied := c.all.lost == c.all.known && (c.all.lost > 1 || c.all.lost == 1 && c.replaced)
	switch {
	case m.Tail: // old logs are cleared out in bulk, and that must not stop the new ones
		return c.all, emptied && !c.strangers
	case emptied:
		return c.all, true
	}
	return c.used, c.used.lost > 1 && 2*c.used.lost > c.used.known
}

// takeCensus changes nothing, and takes no claim.
func (t *Tree) takeCensus(m *topology.Mount, root fs.FileInfo) (census, error) {
	c := census{began: time.Now(), cleared: map[string]bool{}}
	gone := map[string]journal.OnDisk{}
	present := 0
	err := t.eachPresent(topology.Fold(m.Name+"/"), func(p string, d journal.OnDisk) {
		if t.mountOf(p) == nil {
			return
		}
		// A folder that cannot be entered hides its files. It has not lost them.
		if info, err := t.stat(p); err == nil && stampOf(info) == absent {
			gone[p], c.missing = d, append(c.missing, p)
			return
		}
		if t.LeftOut(p) {
			return
		}
		c.count(t.uses(p, d), 0)
		if present++; rand.IntN(present) == 0 { // or deleting the files in order would take the witness each time
			c.witness = p
		}
	})
	if err != nil {
		return c, err
	}
	state := t.stateOf(m)
	if err := t.Journal.Read(func(v *journal.View) {
		last := v.Meta(folderNote + m.Name)
		c.replaced = last != "" && last != folderIdentity(m, root)
		for p := range gone {
			if state.cleared[p] && !c.replaced {
				c.cleared[p] = true
			}
			if row := v.File(p); state.pardoned[p] || c.cleared[p] || t.LeftOut(p) || row.Head != 0 && !row.Live && !c.replaced {
				delete(gone, p)
			}
		}
	}); err != nil {
		return c, err
	}
	if _, lost := t.withGone(c, gone, nil).loss(m); !lost {
		return t.withGone(c, gone, nil), nil
	}
	there := map[journal.Stamp]bool{}
	t.eachOnDisk(m.Name, func(_ string, stamp journal.Stamp) { there[stamp], c.strangers = true, true })
	if !c.replaced && !slices.ContainsFunc(c.missing, t.Owner.ActsOnDeletion) && (t.wasCollected(m, gone) || t.hasNewFile(m, gone)) {
		for p := range gone {
			c.cleared[p] = true
		}
		clear(gone)
	}
	return t.withGone(c, gone, there), nil
}

// wasCollected reports whether all that a mount has lost is outputs, while the
// folder in which they were staged is still there.
func (t *Tree) wasCollected(m *topology.Mount, gone map[string]journal.OnDisk) bool {
	collected := m.Writable && WasWritten(m.Path)
	err := t.Journal.Read(func(v *journal.View) {
		for _, d := range gone {
			collected = collected && (d.Version == 0 || v.Version(d.Version).Node != "")
		}
	})
	return collected && err == nil
}

// hasNewFile takes a known name for a new file, as when a scanner counts from 1
// again, only if it cannot be the old one on its way back.
func (t *Tree) hasNewFile(m *topology.Mount, gone map[string]journal.OnDisk) (found bool) {
	moved := map[journal.Stamp]bool{}
	for _, d := range gone {
		moved[d.Stamp] = true
	}
	rested := time.Now().Add(-t.settings().Settle).UnixNano()
	t.eachOnDisk(m.Name, func(path string, stamp journal.Stamp) {
		if !found && !moved[stamp] {
			k, err := t.known(path)
			found = err == nil && (k.Stamp == absent || k.Stamp.Size != stamp.Size && stamp.ModTime < rested)
		}
	})
	return found
}

func (t *Tree) uses(path string, d journal.OnDisk) bool { return d.Version != 0 || t.Owner.Wants(path) }

func (c *census) count(used bool, lost int) {
	c.all = tally{c.all.lost + lost, c.all.known + 1}
	if used {
		c.used = tally{c.used.lost + lost, c.used.known + 1}
	}
}

// withGone adds the files that have left their paths. One whose stamp is still there was moved.
func (t *Tree) withGone(c census, gone map[string]journal.OnDisk, there map[journal.Stamp]bool) census {
	for p, d := range gone {
		if there[d.Stamp] {
			c.count(t.uses(p, d), 0)
			continue
		}
		if c.count(t.uses(p, d), 1); c.example == "" || p < c.example {
			c.example = p
		}
	}
	return c
}

// eachOnDisk visits the files that a scan of folder would see.
func (t *Tree) eachOnDisk(folder string, visit func(string, journal.Stamp)) {
	entries, _ := os.ReadDir(t.abs(folder)) // the scan reports a folder that cannot be read
	for _, entry := range entries {
		p := folder + "/" + entry.Name()
		switch info, err := entry.Info(); {
		case err != nil || topology.Ignored(entry.Name()) || t.LeftOut(p):
		case info.IsDir() && !t.isOwn(info):
			t.eachOnDisk(p, visit)
		case info.Mode().IsRegular():
			visit(p, stampOf(info))
		}
	}
}

// mayRecordAbsence reports whether the absence of a claimed file may be recorded now. If
// not, the file is looked at again.
func (t *Tree) mayRecordAbsence(m *topology.Mount, path string, h hint) bool {
	if settled := t.settled(path, absent, h); !settled || h&counted != 0 || t.stateOf(m).pardoned[path] {
		return settled
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.intake.recounts[m.Name] = true
	t.intake.scanWake.raise()
	if u := t.intake.unsettled[path]; !time.Now().Before(u.reminded) { // one reminder at a time, however often it is hinted at
		u.reminded = t.remind(path)
		t.intake.unsettled[path] = u
	}
	return false
}

// releaseDeletions lets the deletions that a census found be recorded. While files are
// still vanishing none is, or a slow loss would pass as many small ones.
func (t *Tree) releaseDeletions(c census) {
	t.mu.Lock()
	defer t.mu.Unlock()
	goneFor := func(path string) time.Duration {
		if u, ok := t.intake.unsettled[path]; ok && u.stamp == absent {
			return c.began.Sub(u.since)
		}
		return -1
	}
	settle := t.settings().Settle
	burst := slices.ContainsFunc(c.missing, func(path string) bool { return goneFor(path) < settle })
	for _, path := range c.missing {
		if gone := goneFor(path); gone >= settle && (!burst || gone >= longestBurst) {
			t.intake.add(path, counted)
		}
	}
}
