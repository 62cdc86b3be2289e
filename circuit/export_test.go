package circuit

import (
	"github.com/myelin/myelin/circuit/internal/disk"
	"github.com/myelin/myelin/circuit/internal/tree"
)

// SetDisk puts a test's disk in place of the real one.
func (o *Options) SetDisk(d disk.Disk) { o.disk = d }

// SetSystem has the circuit watch as it would on another system.
func (o *Options) SetSystem(s tree.System) { o.system = s }
