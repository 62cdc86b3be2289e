//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// window bounds the events that have been dropped and not yet cleared away.
	// Their notifications must fit in inotify's queue, of 16,384.
	window = 4000

	tidy = `  - {id: tidy, type: terminal, watch: "{inbox,out}/*.json", config: {ttl_sec: 1}}` + "\n"
)

// stream puts events through a Myelin of one hop and tidy, and fails unless each
// came out once and was cleared away. It calls progress at each tenth.
func (s site) stream(ctx context.Context, p *process, events int, patience time.Duration, progress func(out int) error) error {
	w, err := newWatch(s.path("out"), finished|removed)
	if err != nil {
		return err
	}
	defer w.Close()
	defer context.AfterFunc(ctx, func() { w.Close() })()
	seen, gone := make([]bool, events), make([]bool, events)
	var repeats []string
	for dropped, out, cleared, tenth := 0, 0, 0, 1; cleared < events; {
		for ; dropped < min(events, cleared+window); dropped++ {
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
				if !gone[n] {
					gone[n], cleared = true, cleared+1
				}
			case gone[n]:
				repeats = append(repeats, c.name+" after it was cleared away")
			case seen[n]:
				repeats = append(repeats, c.name)
			default:
				seen[n], out = true, out+1
			}
		}
		for ; tenth <= 10 && out*10 >= events*tenth; tenth++ {
			if err := progress(out); err != nil {
				return err
			}
		}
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
