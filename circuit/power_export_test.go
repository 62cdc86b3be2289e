package circuit

import (
	"github.com/myelin/myelin/internal/store/folder"
	"github.com/myelin/myelin/internal/store/journal"
)

// SyncFolder does now what the folder does by itself within a second.
func (c *Circuit) SyncFolder() error { return c.tree.(*folder.Tree).Sync() }

// ReadJournal shows a test the journal itself.
func (c *Circuit) ReadJournal(read func(*journal.View)) error { return c.journal.Read(read) }
