package circuit

import "github.com/myelin/myelin/circuit/internal/disk"

// SetDisk puts a test's disk in place of the real one.
func (o *Options) SetDisk(d disk.Disk) { o.disk = d }
