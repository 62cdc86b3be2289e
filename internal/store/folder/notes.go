package folder

import (
	"encoding/json"
	"maps"

	"github.com/myelin/myelin/internal/store/journal"
)

// loadNote decodes a note of the journal. It leaves into as it is if there is none.
func (t *Tree) loadNote(name string, into any) error {
	return t.Journal.Read(func(v *journal.View) {
		if text := v.Meta(name); text != "" {
			v.Fail(json.Unmarshal([]byte(text), into))
		}
	})
}

// setNotes commits those of the notes that differ. An empty one is dropped.
func (t *Tree) setNotes(notes map[string]string) error {
	if err := t.Journal.Read(func(v *journal.View) {
		maps.DeleteFunc(notes, func(name, value string) bool { return v.Meta(name) == value })
	}); err != nil || len(notes) == 0 {
		return err
	}
	return t.Journal.Write(func(tx *journal.Tx) {
		for name, value := range notes {
			if value == "" {
				tx.DropMeta(name)
			} else {
				tx.SetMeta(name, value)
			}
		}
	})
}
