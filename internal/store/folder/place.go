package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"github.com/myelin/myelin/internal/store/journal"
)

// stageName is the hidden folder in which files are made before they appear.
const stageName = ".myelin"

var errChanged = errors.New("someone else is changing it, and their change is recorded first")

func notAFile(path string) error {
	return fmt.Errorf("%s is a folder, a link or a device; move it away", path)
}

// place puts a version on disk, at a path that the caller has claimed. It
// replaces only content that the journal holds.
func (t *Tree) place(v journal.Version) error {
	if m := t.mountOf(v.Path); m != nil {
		if err := t.mayWrite(m); err != nil {
			return err
		}
	} else if t.awaitsMount(v.Path) {
		return errAway
	}
	// Most files are new, and need no look-up. One that has had to wait may have
	// been overtaken by a person's.
	t.mu.Lock()
	_, touched := t.unsynced[v.Path]
	_, waited := t.output.failing[v.Path]
	t.mu.Unlock()
	if v.First && !touched && !waited {
		if err := t.create(v); !errors.Is(err, errChanged) {
			return err
		}
	}
	k, err := t.known(v.Path)
	if err != nil || k.Version >= v.ID {
		return err
	}
	info, err := t.stat(v.Path)
	switch now := stampOf(info); {
	case err != nil:
		return err
	case now == absent && v.Kind == journal.Delete:
		t.learn(v.Path, holding(v.ID, absent))
		return nil
	case info == nil:
		return t.create(v)
	case now == absent:
		return notAFile(v.Path)
	case now != k.Stamp || k.Version == 0 && !k.torn:
		return t.recordFirst(v.Path, now)
	}
	if done, err := t.extend(v, k); done || err != nil {
		return err
	}
	return t.replace(v, k, info.Mode().Perm())
}

// recordFirst has what someone else left at path recorded, if it can be.
func (t *Tree) recordFirst(path string, now journal.Stamp) error {
	if now.Size > t.settings().MaxFile {
		return TooLarge(path, now.Size, t.settings().MaxFile)
	}
	if _, err := read(t.abs(path), now); err != nil {
		return err
	}
	t.hint(path, needed)
	return errChanged
}

func (t *Tree) create(v journal.Version) error {
	if err := t.makeFolder(path.Dir(v.Path)); err != nil {
		return err
	}
	return t.stage(v, 0, func(staged string) error {
		stamp, err := t.fill(staged, v, 0)
		if err == nil {
			t.watcher.expect(path.Dir(v.Path), v.Path)
			if err = t.Disk.Move(staged, t.abs(v.Path)); err != nil && !t.watcher.unexpect(v.Path) {
				t.hint(v.Path, maybe) // someone else's event may have been taken for the echo
			}
		}
		if errors.Is(err, fs.ErrExist) {
			return errChanged
		}
		if err == nil {
			t.unstaged(staged, v.ID)
			t.learn(v.Path, holding(v.ID, stamp))
		}
		return err
	})
}

// replace exchanges the file for the new one, or for nothing. The old one is
// kept until it is certain that nobody changed it at the last moment.
func (t *Tree) replace(v journal.Version, k known, mode fs.FileMode) error {
	var old displaced
	err := t.stage(v, k.Version, func(staged string) (err error) {
		stamp := absent
		if v.Kind == journal.Delete {
			err = t.Disk.Move(t.abs(v.Path), staged)
		} else if stamp, err = t.fill(staged, v, mode); err == nil {
			err = t.Disk.Swap(staged, t.abs(v.Path))
		}
		if err == nil {
			t.learn(v.Path, holding(v.ID, stamp))
			old = displaced{name: staged, was: k}
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return errChanged
	}
	if err == nil {
		t.keep(v.Path, old)
	}
	return err
}

// extend appends in place, if appends are all that the file lacks.
func (t *Tree) extend(v journal.Version, k known) (done bool, err error) {
	if v.Kind != journal.Append || k.torn {
		return false, nil
	}
	var added []byte
	if err := t.Journal.Read(func(view *journal.View) {
		if done = view.OnlyAppended(v.Path, k.Version); done {
			added = view.Joined(k.Version+1, v)
		}
	}); err != nil || !done {
		return false, err
	}
	failure := t.Disk.Append(t.abs(v.Path), added)
	info, err := lstat(t.abs(v.Path))
	now := holding(v.ID, stampOf(info))
	now.appended = true
	switch {
	case failure != nil || err != nil:
		if t.partlyExtended(v, k.Stamp, now.Stamp) {
			k.Stamp, k.torn = now.Stamp, true
			t.learn(v.Path, k)
		}
		return false, errors.Join(failure, err)
	case now.Stamp.Inode != k.Stamp.Inode || now.Stamp.Size != k.Stamp.Size+int64(len(added)):
		// Someone else wrote too, and the old stamp makes sure that it is noticed.
		now.Stamp = k.Stamp
		t.hint(v.Path, written)
	}
	t.learn(v.Path, now)
	return true, nil
}

// partlyExtended reports whether all that changed in a file is that it gained a
// part of what v adds. Any other change is a person's, and must not be replaced.
func (t *Tree) partlyExtended(v journal.Version, before, now journal.Stamp) bool {
	if now.Inode != before.Inode || now.Size <= before.Size {
		return false
	}
	var whole []byte
	if t.Journal.Read(func(view *journal.View) { whole = view.Whole(v) }) != nil || now.Size > int64(len(whole)) {
		return false
	}
	r, err := read(t.abs(v.Path), now)
	return err == nil && !r.moved && bytes.HasPrefix(whole, r.data)
}

// stage calls use with a hidden name on the file system of v's path. The name
// says which version it is for and which it replaces, for [Tree.clearStage].
func (t *Tree) stage(v journal.Version, over int64, use func(staged string) error) (err error) {
	top := ""
	if m := t.mountOf(v.Path); m != nil {
		top = m.Name
	}
	for _, folder := range []string{top, path.Dir(v.Path)} {
		staged := filepath.Join(t.abs(folder), stageName, fmt.Sprintf(stagedFormat, v.ID, over))
		if err = use(staged); errors.Is(err, fs.ErrNotExist) && os.Mkdir(filepath.Dir(staged), 0o777) == nil {
			err = use(staged)
		}
		if err != nil {
			_ = os.Remove(staged) // it may never have been made
		}
		if !errors.Is(err, syscall.EXDEV) {
			break
		}
	}
	return err
}

// fill writes a version's whole content. A mode of 0 is the default one.
func (t *Tree) fill(name string, v journal.Version, mode fs.FileMode) (journal.Stamp, error) {
	var data []byte
	if err := t.Journal.Read(func(view *journal.View) { data = view.Whole(v) }); err != nil {
		return absent, err
	}
	if err := t.Disk.Write(name, data); err != nil {
		return absent, err
	}
	info, err := os.Lstat(name)
	if err == nil && mode != 0 && mode != info.Mode().Perm() {
		_ = os.Chmod(name, mode) // some file systems have no modes
	}
	return stampOf(info), err
}

// makeFolder is os.MkdirAll that follows no link, and so cannot leave the tree.
func (t *Tree) makeFolder(folder string) error {
	if m := t.mountOf(folder); folder == "." || m != nil && m.Name == folder {
		return nil
	}
	if err := t.makeFolder(path.Dir(folder)); err != nil {
		return err
	}
	info, err := lstat(t.abs(folder))
	switch {
	case err != nil:
		return err
	case info == nil:
		return os.MkdirAll(t.abs(folder), 0o777)
	case !info.IsDir():
		return fmt.Errorf("%s is a file or a link, and a folder is needed there; move it away", folder)
	case t.mountOf(folder) != nil && t.isOwn(info):
		return fmt.Errorf("%s is one of Myelin's own folders; write elsewhere", folder)
	}
	return nil
}
