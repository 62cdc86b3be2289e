//go:build darwin || freebsd

package folder

import "golang.org/x/sys/unix"

// openFiles reads the limit that Go has already raised as far as it can.
func openFiles() int {
	const least, most = 256, 1 << 20
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		return least
	}
	n := int(min(limit.Cur, most))
	if perProcess, err := unix.SysctlUint32("kern.maxfilesperproc"); err == nil {
		n = min(n, int(perProcess))
	}
	return n
}

func remote(folder string) string {
	var fs unix.Statfs_t
	if unix.Statfs(folder, &fs) != nil || fs.Flags&unix.MNT_LOCAL != 0 {
		return ""
	}
	return unix.ByteSliceToString(fs.Fstypename[:])
}
