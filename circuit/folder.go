package circuit

import (
	"context"

	"github.com/myelin/myelin/circuit/internal/journal"
	"github.com/myelin/myelin/circuit/internal/tree"
	"github.com/myelin/myelin/topology"
)

// A folder is a [tree.Tree], except in a replay.
type folder interface {
	Start() error
	Started() <-chan struct{}
	Configure(tree.Settings)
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
