package folder

import (
	"path/filepath"
	"strings"

	"github.com/myelin/myelin/internal/base/clutter"
	"github.com/myelin/myelin/internal/store/journal"
)

// What sync tools, NAS systems and desktops leave among a person's files is not
// taken. Unlike a hidden or temporary name, such a name is no fault in an emit or a
// key: a path that has a history is followed like any other.

// LeftOut reports whether a path is clutter, or lies in a folder that is.
func (t *Tree) LeftOut(path string) bool {
	name := t.abs(path)
	depth := strings.Count(path, "/") + 1
	if t.mountOf(path) != nil {
		depth-- // whoever mounts such a folder means it
	}
	for ; path != "" && depth > 0; depth, name = depth-1, filepath.Dir(name) {
		if clutter.Is(name) {
			return true
		}
	}
	return false
}

// conflictNote is set while a conflict copy that has been reported is there.
const conflictNote = "conflict "

// noteConflict has a conflict copy reported, unless it has been or a node wrote it.
func (t *Tree) noteConflict(path string, present, isFolder bool) error {
	original := clutter.Original(t.abs(path))
	if original == "" {
		return nil
	}
	original = path[:strings.LastIndexByte(path, '/')+1] + original
	var reported, written bool
	if err := t.Journal.Read(func(v *journal.View) {
		reported, written = v.Meta(conflictNote+path) != "", v.Version(v.File(path).Head).Node != ""
	}); err != nil || reported == present {
		return err
	}
	if present && (written || !isFolder && !t.Owner.Wants(path) && !t.Owner.Wants(original)) {
		return nil
	}
	if !present {
		return t.setNotes(map[string]string{conflictNote + path: ""})
	}
	return t.Journal.Write(func(tx *journal.Tx) {
		tx.SetMeta(conflictNote+path, "reported")
		t.Owner.Conflict(tx, path, original)
	})
}
