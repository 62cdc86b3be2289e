package journal

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"github.com/myelin/myelin/internal/base/outage"
)

// DiskIsFull tries a small write, which also meets a quota. Commits can go on for
// a while on such a disk, since the log uses its room again.
func (j *Journal) DiskIsFull() bool {
	staged := filepath.Join(j.dir, "blobs", ".room."+rand.Text())
	defer os.Remove(staged)
	return outage.Of(j.disk.Write(staged, make([]byte, 64<<10))) == outage.Full
}
