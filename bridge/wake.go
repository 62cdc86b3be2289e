package bridge

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/rs/zerolog"

	"github.com/myelin/myelin/internal/base/outage"
)

const (
	// defaultPoll stands in for a poll interval that was not given.
	defaultPoll = 500 * time.Millisecond
	// unwatchedPoll is the longest where the spool is never watched.
	unwatchedPoll = 100 * time.Millisecond
)

// bells wake the one reader of a file or folder in this process. A ring is only
// a hint to look, and several rings may come as one.
type bells struct{ byPath sync.Map }

func (b *bells) hang(path string) (rung <-chan struct{}, takeDown func()) {
	bell := make(chan struct{}, 1)
	b.byPath.Store(path, bell)
	return bell, func() { b.byPath.CompareAndDelete(path, bell) }
}

func (b *bells) ring(path string) {
	found, _ := b.byPath.Load(path)
	bell, _ := found.(chan struct{})
	select {
	case bell <- struct{}{}:
	default:
	}
}

// watch rings the bells for what other processes put in dir and in more, and
// rings dir's every poll, until stop is called.
func (s *Spool) watch(log zerolog.Logger, poll time.Duration, dir string, more ...string) (rung <-chan struct{}, stop func()) {
	if poll <= 0 {
		poll = defaultPoll
	}
	rung, takeDown := s.bells.hang(dir)
	dirs := append(more, dir)
	if s.watchHoldsFiles { // a backlog would use up the descriptors that draining it needs
		poll, dirs = min(poll, unwatchedPoll), nil
	}
	watcher, err := newWatcher(dirs)
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) { // whoever uses the folder reports those
		outage.Report(log, outage.Mark(err, outage.Watches))
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for watcher == nil { // the limit may be raised
			select {
			case <-ctx.Done():
				return
			case <-time.After(poll):
			}
			watcher, _ = newWatcher(dirs) // its failure has been reported
			s.bells.ring(dir)
		}
		defer watcher.Close()
		s.relay(ctx, watcher, poll, dir)
	})
	return rung, func() {
		cancel()
		running.Wait()
		takeDown()
	}
}

func newWatcher(dirs []string) (*fsnotify.Watcher, error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	for _, dir := range dirs {
		if err := watcher.Add(dir); err != nil {
			_ = watcher.Close()
			return nil, err
		}
	}
	return watcher, nil
}

func (s *Spool) relay(ctx context.Context, watcher *fsnotify.Watcher, poll time.Duration, dir string) {
	ticker := time.NewTicker(poll)
	defer ticker.Stop()
	events, errs := watcher.Events, watcher.Errors
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			s.bells.ring(dir)
		case _, open := <-errs:
			if !open {
				errs = nil
			}
			s.bells.ring(dir) // notifications may have been lost
		case e, open := <-events:
			if !open {
				events = nil
			}
			if e.Has(fsnotify.Create) && !strings.HasPrefix(filepath.Base(e.Name), ".") {
				s.bells.ring(e.Name)
				s.bells.ring(filepath.Dir(e.Name))
			}
		}
	}
}
