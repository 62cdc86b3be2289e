package sandbox

import (
	"encoding/binary"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// filter returns a seccomp program that refuses what namespaces leave open.
func filter(network bool) ([]byte, error) {
	chmods := []uint32{unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2}
	// Each of these makes a file, with its mode in the given argument.
	makers := map[uint32]uint32{unix.SYS_OPENAT: 3, unix.SYS_MKNODAT: 2}
	var arch uint32
	switch runtime.GOARCH {
	case "amd64":
		const open, creat, chmod, mknod = 2, 85, 90, 133 // arm64 has no names for them
		arch, chmods = unix.AUDIT_ARCH_X86_64, append(chmods, chmod)
		makers[open], makers[creat], makers[mknod] = 2, 1, 1
	case "arm64":
		arch = unix.AUDIT_ARCH_AARCH64
	default:
		return nil, &Unavailable{"code cannot be confined on " + runtime.GOARCH, "run Myelin on amd64 or arm64"}
	}

	// Calls by another convention have other numbers, and would slip past.
	const x32 = 0x40000000
	p := program{
		load(archField), jump(unix.BPF_JEQ, arch, 1, 0), fail(unix.ENOSYS),
		load(callField), jump(unix.BPF_JGE, x32, 0, 1), fail(unix.ENOSYS),
	}
	for _, call := range []uint32{
		unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, // the user's keyrings
		unix.SYS_MEMFD_CREATE, memfdSecret, unix.SYS_SHMGET, unix.SYS_MSGGET, // memory that no process shows
		unix.SYS_PTRACE, unix.SYS_PROCESS_VM_WRITEV, // control of the process that ends the rest
		unix.SYS_IO_URING_SETUP, unix.SYS_OPENAT2, // arguments that a filter cannot see
	} {
		p.on(call, fail(unix.ENOSYS))
	}
	p.on(unix.SYS_FALLOCATE, fail(unix.ENOTSUP)) // it could fill the disk between two polls

	// A network namespace does not hold a socket that has a path, or one to a virtual
	// machine's host. Half of a datagram pair could be pointed at a path too.
	if !network {
		p.on(unix.SYS_SOCKET, load(argument(0)),
			jump(unix.BPF_JEQ, unix.AF_INET, 2, 0), jump(unix.BPF_JEQ, unix.AF_INET6, 1, 0), fail(unix.EACCES), allow())
		p.on(unix.SYS_SOCKETPAIR, load(argument(1)), jump(unix.BPF_JSET, unix.SOCK_DGRAM, 0, 1), fail(unix.EACCES), allow())
	}

	// Root's code still owns root's files, such as /dev/null, and could leave a
	// set-user-ID program behind. chmod reports success so that copying a file works.
	if os.Geteuid() == 0 {
		for _, call := range chmods {
			p.on(call, fail(0))
		}
		for _, call := range []uint32{unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT} {
			p.on(call, fail(unix.ENOTSUP))
		}
		for call, mode := range makers {
			p.on(call, load(argument(mode)), jump(unix.BPF_JSET, unix.S_ISUID|unix.S_ISGID, 0, 1), fail(unix.EPERM), allow())
		}
	}
	return binary.Append(nil, binary.NativeEndian, append(p, allow()))
}

const memfdSecret = 447 // x/sys names it only on some processors

// The offsets of the kernel's seccomp_data.
const callField, archField = 0, 4

func argument(n uint32) uint32 { return 16 + 8*n }

type program []unix.SockFilter

// on adds the steps for one system call. They must end in a verdict.
func (p *program) on(call uint32, steps ...unix.SockFilter) {
	*p = append(append(*p, jump(unix.BPF_JEQ, call, 0, uint8(len(steps)))), steps...)
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func jump(test uint16, value uint32, skipIfSo, skipIfNot uint8) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | test, K: value, Jt: skipIfSo, Jf: skipIfNot}
}

func fail(errno unix.Errno) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(errno)}
}

func allow() unix.SockFilter { return unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW} }
