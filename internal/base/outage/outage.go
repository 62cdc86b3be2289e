// Package outage tells trouble with the machine, such as a full disk, from a
// fault of the work in hand. Work waits for an outage to end, and the log has
// one line for it however many parts meet it. It knows none of those parts.
package outage

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"syscall"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// A Cause says what is wrong with the machine, and how to cure it.
type Cause string

// The causes. [Of] finds the first four by itself, and the rest need [Mark].
const (
	Full      Cause = "the disk is full; make room on it"
	ReadOnly  Cause = "the disk is read-only; mount it for writing"
	Forbidden Cause = "a file or folder is closed to Myelin; mend its owner or its mode"
	Database  Cause = "a database cannot be written; check the disk's room and health, and the folder's owner and mode"
	Damaged   Cause = "the journal is damaged, and was left as it is; " + JournalCure
	Watches   Cause = "the system's limit on watched folders is reached, so changes are found by scanning every few seconds; " + WatchesCure
)

// WatchesCure is what to do about the limit on watches.
const WatchesCure = "on Linux, raise the limit with `sysctl fs.inotify.max_user_watches=524288 fs.inotify.max_user_instances=1024`"

// JournalCure is what to do about a damaged journal. Its last resort leaves the spool,
// which holds the events that wait and how far each app has read.
const JournalCure = "stop Myelin, keep this folder, and `myelin restore` the last backup into a new one; " +
	"with no backup, move journal.db* and blobs out of data/state: the files that are there then count as handled, " +
	"and work that was waiting is not done until `myelin feed NODE` hands them over"

type marked struct {
	error
	cause Cause
}

func (m marked) Unwrap() error { return m.error }

// Mark gives err a cause, and leaves its text as it is.
func Mark(err error, cause Cause) error {
	if err == nil || cause == "" {
		return err
	}
	return marked{err, cause}
}

// Of returns the cause of err, or "" if it is no outage.
func Of(err error) Cause {
	if m, ok := errors.AsType[marked](err); ok {
		return m.cause
	}
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		switch e.Code() & 0xff {
		case codes.SQLITE_FULL:
			return Full
		case codes.SQLITE_IOERR, codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN: // SQLite does not pass the system's reason on
			return Database
		}
	}
	switch {
	case !concernsFile(err):
		return ""
	case isFull(err):
		return Full
	case errors.Is(err, syscall.EROFS):
		return ReadOnly
	case errors.Is(err, fs.ErrPermission):
		return Forbidden
	}
	return ""
}

// concernsFile leaves out a port or a program that is not allowed, which is a mistake in the topology.
func concernsFile(err error) bool {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Op != "fork/exec"
	}
	if e, ok := errors.AsType[*os.SyscallError](err); ok {
		return e.Syscall == "syncfs"
	}
	return errors.As(err, new(*os.LinkError))
}

func isFull(err error) bool {
	code, _ := errors.AsType[syscall.Errno](err)
	if runtime.GOOS == "windows" {
		const handleDiskFull, diskFull = 39, 112
		return code == handleDiskFull || code == diskFull
	}
	return code == syscall.ENOSPC || code == syscall.EDQUOT
}

// Explain returns err's text, followed by its cause if it has one.
func Explain(err error) string {
	if cause := Of(err); cause != "" {
		return err.Error() + ": " + string(cause)
	}
	return err.Error()
}
