//go:build linux

package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

const (
	finished = unix.IN_MOVED_TO | unix.IN_CLOSE_WRITE
	removed  = unix.IN_MOVED_FROM | unix.IN_DELETE
)

// A change is one notification. After an overflow, each file that is there
// gets one with the mask IN_Q_OVERFLOW.
type change struct {
	name string
	mask uint32
}

// A watch follows one folder. Closing it ends a call of next.
type watch struct {
	*os.File
	dir    string
	buffer []byte
}

func newWatch(dir string, mask uint32) (*watch, error) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, fmt.Errorf("watching %s: %w", dir, err)
	}
	w := &watch{os.NewFile(uintptr(fd), "inotify"), dir, make([]byte, 32<<10)}
	if _, err := unix.InotifyAddWatch(fd, dir, mask); err != nil {
		w.Close()
		return nil, fmt.Errorf("watching %s: %w", dir, err)
	}
	return w, nil
}

// next waits for a batch.
func (w *watch) next() (batch []change, err error) {
	n, err := w.Read(w.buffer)
	if err != nil {
		return nil, err
	}
	for rest := w.buffer[:n]; len(rest) > 0; {
		// The header is four words: watch, mask, cookie and the name's padded length.
		mask, end := binary.NativeEndian.Uint32(rest[4:]), unix.SizeofInotifyEvent+binary.NativeEndian.Uint32(rest[12:])
		name, _, _ := bytes.Cut(rest[unix.SizeofInotifyEvent:end], []byte{0})
		rest = rest[end:]
		if mask&unix.IN_Q_OVERFLOW == 0 {
			batch = append(batch, change{string(name), mask})
			continue
		}
		entries, err := os.ReadDir(w.dir)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			batch = append(batch, change{e.Name(), mask})
		}
	}
	return batch, nil
}
