package circuit

import (
	"context"

	"github.com/myelin/myelin/internal/store/folder"
	"github.com/myelin/myelin/internal/store/journal"
	"github.com/myelin/myelin/topology"
)

// A fileTree is a [folder.Tree], except in a replay.
type fileTree interface {
	Start() error
	Started() <-chan struct{}
	Configure(folder.Settings)
	Close() error

	Follow(journal.Version)
	Refresh(ctx context.Context, path string, orAbsent bool) error
	Vacant(path string) bool
	LeftOut(path string) bool
	RefreshAll(ctx context.Context, paths []string) error
	Unrecorded(context.Context, *topology.Pattern) ([]string, error)

	Room()
	Rescan()
	Sync() error
	Idle() bool
	Suspended() map[string]string
	Polled() map[string]string
	Troubles() (unsettled, unwritten map[string]string)
}
