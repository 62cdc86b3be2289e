package circuit

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/myelin/myelin/internal/store/folder"
	"github.com/myelin/myelin/internal/store/journal"
	"github.com/myelin/myelin/topology"
)

// To a journal that is new, or was put back from a copy, every file that it lacks looks
// new, and the past would be done again at every stage. So the folder holds a bookmark,
// which says how far which journal has come, and a journal that is behind it inherits the folder.

const (
	bookmarkFile = ".myelin-journal"
	// bookmarkNote holds the last bookmark that the journal was behind, which is not to count twice.
	bookmarkNote = "bookmark"
	// bookmarkLag is how far the bookmark may be behind a running circuit.
	bookmarkLag = 2 * time.Second
)

var errPerhapsDone = errors.New("the journal is older than the folder, so this may have been done already; " +
	"if it was not, run `myelin retry`, and otherwise `myelin cancel`")

var wholeBookmark = regexp.MustCompile(`^(\w+) (\d+)\n$`)

func bookmarkOf(v *journal.View) string {
	version, _ := v.LastIDs()
	return fmt.Sprintln(v.Meta("id"), version)
}

// isBehind takes a bookmark that a power cut has torn for a sign of some run, and no more.
func isBehind(v *journal.View, bookmark string) bool {
	parts := wholeBookmark.FindStringSubmatch(bookmark)
	if parts == nil {
		return !folder.HasStarted(v)
	}
	version, _ := strconv.ParseInt(parts[2], 10, 64) // they are digits
	last, _ := v.LastIDs()
	return bookmark != v.Meta(bookmarkNote) && (parts[1] != v.Meta("id") || version > last)
}

// catchUpWithFolder comes before the folder is followed. It reports whether the journal was behind.
func (c *Circuit) catchUpWithFolder() (behind bool, err error) {
	bookmark, err := os.ReadFile(filepath.Join(c.opts.Dir, bookmarkFile))
	marked := err == nil
	if !marked && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	// Without a bookmark, as the first release left none, a written file shows that there was a run.
	mounts, id := c.wiring.Load().Mounts, c.journal.ID
	mountsWritten := slices.ContainsFunc(mounts, func(m topology.Mount) bool { return m.Writable && folder.WasWritten(m.Path) })
	err = c.journal.Write(func(tx *journal.Tx) {
		isNew := !folder.HasStarted(&tx.View)
		behind = marked && isBehind(&tx.View, string(bookmark)) || !marked && isNew && folder.WasWritten(c.opts.Dir)
		if behind || isNew && mountsWritten {
			for _, m := range mounts {
				folder.Inherit(tx, m.Name)
			}
		}
		if behind {
			tx.Fork()
			tx.SetMeta(bookmarkNote, string(bookmark))
			c.setAsideOpenWork(tx)
			folder.Inherit(tx, "")
		}
		id = tx.Meta("id")
	})
	c.journal.ID = id
	return behind, err
}

// setAsideOpenWork sets aside what the journal has open, since the run that went on has most likely done it.
func (c *Circuit) setAsideOpenWork(tx *journal.Tx) {
	for _, d := range tx.OpenDeliveries() {
		switch m := c.wiring.Load().node(d.Node); {
		case m != nil && m.Spec.Ticks: // it goes on from the tick that is in the folder
			tx.Cancel(d.ID, c.now())
		case m == nil || !m.Spec.Background:
			c.fail(tx, journal.Work{Delivery: d, Input: tx.Version(d.Version)}, errPerhapsDone, false)
		}
	}
}

// noteInherited says how many files each node was not given.
func (c *Circuit) noteInherited(tx *journal.Tx) {
	for _, m := range c.wiring.Load().members {
		c.noteOlder(tx, m, "")
	}
}

// isInherited reports whether a file was lately found as an earlier run left it. An
// input that comes to its path is then the same one, from an app that has lost its place.
func (c *Circuit) isInherited(v *journal.View, file journal.File) bool {
	after, upTo := folder.Inherited(v)
	return file.Head > after && file.Head <= upTo && c.now()-v.Version(file.Head).Time < int64(c.limits().Keep)
}

// keepBookmark runs until the circuit stops. A bookmark that cannot be moved merely lags.
func (c *Circuit) keepBookmark() {
	ticker := time.NewTicker(bookmarkLag)
	defer ticker.Stop()
	for moved := int64(-1); ; {
		select {
		case <-c.stopping.Done():
			return
		case <-ticker.C:
		}
		if commits := c.journal.Commits(); commits != moved && moveBookmark(c.journal, c.opts.Dir) == nil {
			moved = commits
		}
	}
}

// moveBookmark has the journal synced first, so that no power cut can leave it behind.
func moveBookmark(j *journal.Journal, dir string) error {
	name := filepath.Join(dir, bookmarkFile)
	was, _ := os.ReadFile(name) // there may be none
	var now string
	if err := j.Read(func(v *journal.View) { now = bookmarkOf(v) }); err != nil || now == string(was) {
		return err
	}
	// SQLite syncs a commit only if it changes something.
	if err := j.Chore(func(tx *journal.Tx) { tx.SetMeta("bookmark moved", rand.Text()) }, true); err != nil {
		return err
	}
	if err := os.WriteFile(name+".new", []byte(now), 0o666); err != nil {
		return err
	}
	return os.Rename(name+".new", name)
}
