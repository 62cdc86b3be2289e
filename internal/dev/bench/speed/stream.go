//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// window bounds the events that have been dropped and are yet to come out or be cleared away.
	// Their notifications must fit in inotify's queue, of 16,384.
	window = 2000

	// tidy leaves the outputs to their reader. Under a flood a write can wait for
	// over a second, and one that is deleted meanwhile never shows in the folder.
	tidy = `  - {id: tidy, type: terminal, watch: "inbox/*.json", config: {ttl_sec: 1}}` + "\n"
)

// stream puts events through a Myelin of one hop and tidy, and fails unless each
// came out once and was cleared away. It deletes each output, and calls progress
// at each tenth.
func (s site) stream(ctx context.Context, p *process, events int, patience time.Duration, progress func(out int) error) error {
	w, err := newWatch(s.path("out"), finished)
	if err != nil {
		return err
	}
	defer w.Close()
	if err := w.also(s.path("inbox"), removed); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { w.Close() })()
	seen, gone := make([]bool, events), make([]bool, events)
	var repeats []string
	for dropped, out, cleared, tenth := 0, 0, 0, 1; min(out, cleared) < events; {
		for ; dropped < min(events, min(out, cleared)+window); dropped++ {
			if err := errors.Join(s.stage(dropped, 1), s.drop(dropped, 1)); err != nil {
				return err
			}
		}
		_ = w.SetReadDeadline(time.Now().Add(patience)) // if it is closed, next says so
		batch, err := w.next()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return p.blame(fmt.Errorf("it stalled: of %d events dropped, %d came out and %d were cleared away", dropped, out, cleared))
		} else if err != nil {
			return errors.Join(ctx.Err(), err)
		}
		for _, c := range batch {
			switch n, ok := eventNumber(c.name); {
			case !ok || n >= events:
			case c.mask&unix.IN_Q_OVERFLOW != 0:
				return errors.New("notifications were lost; raise fs.inotify.max_queued_events to 16384")
			case c.mask&removed != 0:
				if gone[n] {
					repeats = append(repeats, c.name+", in the inbox")
				} else {
					gone[n], cleared = true, cleared+1
				}
			case seen[n]:
				repeats = append(repeats, c.name)
			default:
				seen[n], out = true, out+1
				if err := os.Remove(filepath.Join(s.path("out"), c.name)); err != nil {
					return err
				}
			}
		}
		for ; tenth <= 10 && out*10 >= events*tenth; tenth++ {
			if err := progress(out); err != nil {
				return err
			}
		}
	}
	if err := p.rest(ctx, time.Second); err != nil { // for the last deletions to be recorded
		return err
	}
	m, err := s.awaitPending(ctx, p, 0, patience)
	if err != nil {
		return err
	}
	if ran, failed := int(m[`myelin_node_activations_total{node="to-out"}`]), int(m["myelin_node_set_aside"]); ran != events || failed > 0 {
		err = fmt.Errorf("for %d events the node ran %d times, and %d inputs were set aside", events, ran, failed)
	}
	if len(repeats) > 0 {
		err = errors.Join(err, fmt.Errorf("%d files came out again, the first being %s", len(repeats), repeats[0]))
	}
	if err != nil {
		return p.blame(err)
	}
	return nil
}

// also adds a folder to a watch. Only the mask tells its changes from the first one's.
func (w *watch) also(dir string, mask uint32) error {
	conn, err := w.SyscallConn()
	if err != nil {
		return err
	}
	var failure error
	err = conn.Control(func(fd uintptr) { _, failure = unix.InotifyAddWatch(int(fd), dir, mask) })
	return errors.Join(err, failure)
}
