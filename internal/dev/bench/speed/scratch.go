//go:build linux

package main

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// scratchIn makes the folder that holds every run. Nothing in it is deleted
// before the end: ext4 without a journal steps over each recently freed inode
// whenever it makes a file, so one run's clearing up would slow the next.
func scratchIn(parent string) (string, error) {
	var fs unix.Statfs_t
	if err := unix.Statfs(parent, &fs); err == nil && fs.Type == unix.TMPFS_MAGIC {
		return "", fmt.Errorf("%s is in memory, where a sync costs nothing; give -dir a folder on a disk", parent)
	}
	dir, err := os.MkdirTemp(parent, "myelin-speed-")
	if err != nil {
		return "", err
	}
	f, err := os.Open(dir)
	if err != nil {
		return "", err
	}
	// As `chattr +T`: ext4 then spreads the runs over the disk, away from inodes that others have freed.
	const topOfHierarchy = 0x20000
	if flags, err := unix.IoctlGetUint32(int(f.Fd()), unix.FS_IOC_GETFLAGS); err == nil {
		_ = unix.IoctlSetPointerInt(int(f.Fd()), unix.FS_IOC_SETFLAGS, int(flags|topOfHierarchy)) // other file systems refuse
	}
	return dir, f.Close()
}

func clearAway(scratch string) {
	os.RemoveAll(scratch)
	unix.Sync()
}
