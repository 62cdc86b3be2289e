// Package disk is the one seam through which the kernel changes files, so that
// a test can make any write fail. It knows nothing of what the files mean.
package disk

import (
	"errors"
	"io/fs"
	"os"
)

// A Disk changes files. Nothing is durable until Sync returns.
type Disk interface {
	// Write makes a file that holds data, in place of any that is there.
	Write(name string, data []byte) error
	// Append adds data to a file that exists.
	Append(name string, data []byte) error
	// Move renames a file, and fails with [fs.ErrExist] if to is taken.
	Move(from, to string) error
	// Swap exchanges two files, so that what was at to is kept at from.
	Swap(from, to string) error
	// Sync makes files and folders durable. One that is gone is no error.
	Sync(names ...string) error
	// SyncOpen makes an open file's content durable, whatever its name is by now.
	SyncOpen(f *os.File) error
}

// OS is the real disk.
type OS struct{}

// Write implements [Disk].
func (OS) Write(name string, data []byte) error {
	return write(name, os.O_CREATE|os.O_TRUNC, data)
}

// Append implements [Disk].
func (OS) Append(name string, data []byte) error { return write(name, os.O_APPEND, data) }

// Move implements [Disk].
func (OS) Move(from, to string) error { return move(from, to) }

// Swap implements [Disk].
func (OS) Swap(from, to string) error { return swap(from, to) }

// Sync implements [Disk].
func (OS) Sync(names ...string) error { return syncAll(names) }

// SyncOpen implements [Disk].
func (OS) SyncOpen(f *os.File) error { return f.Sync() }

func write(name string, flags int, data []byte) error {
	f, err := Open(name, os.O_WRONLY|flags)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

// checkedMove is move where the system cannot refuse to replace. A file that
// appears between the check and the rename is overwritten.
func checkedMove(from, to string) error {
	if _, err := os.Lstat(to); err == nil {
		return &fs.PathError{Op: "create", Path: to, Err: fs.ErrExist}
	}
	return os.Rename(from, to)
}

// checkedSwap is swap where the system cannot exchange. A second name keeps the
// old file, and only one renamed into place between the two calls is lost.
func checkedSwap(from, to string) error {
	kept := from + ".old"
	if err := os.Link(to, kept); err != nil {
		// The file system has no hard links, so to is absent for a moment.
		if err := os.Rename(to, kept); err != nil {
			return err
		}
	}
	if err := os.Rename(from, to); err != nil {
		return errors.Join(err, os.Remove(kept))
	}
	return os.Rename(kept, from)
}

func syncEach(names []string) error {
	for _, name := range names {
		if err := syncOne(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
