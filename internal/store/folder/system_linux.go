package folder

import "golang.org/x/sys/unix"

func openFiles() int { return 0 }

// inotify reports only what this machine's kernel does. Behind FUSE may be a server, or the host of a container.
var remoteKinds = map[uint32]string{
	unix.NFS_SUPER_MAGIC: "nfs", unix.SMB_SUPER_MAGIC: "smb", unix.SMB2_SUPER_MAGIC: "smb", unix.CIFS_SUPER_MAGIC: "smb",
	unix.V9FS_MAGIC: "9p", unix.CEPH_SUPER_MAGIC: "ceph", unix.AFS_SUPER_MAGIC: "afs", unix.AFS_FS_MAGIC: "afs",
	unix.FUSE_SUPER_MAGIC: "fuse",
}

func remote(folder string) string {
	var fs unix.Statfs_t
	if unix.Statfs(folder, &fs) != nil {
		return ""
	}
	return remoteKinds[uint32(fs.Type)]
}
