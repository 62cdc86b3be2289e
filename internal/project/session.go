package project

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/myelin/myelin/apps"
	"github.com/myelin/myelin/bridge"
	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/topology"
)

// A Session is a project that is running in this process.
type Session struct {
	Topology *topology.Topology
	// Circuit is nil in app mode.
	Circuit *circuit.Circuit

	project    *Project
	opts       Options
	spool      *bridge.Spool
	host       *apps.Host
	bridge     *bridge.Bridge
	stopBridge func() error
	// undo holds what [Session.Stop] does, last first.
	undo []func() error
}

// Start takes the locks that the mode needs, and runs the project until it is stopped.
func (p *Project) Start(o Options) (*Session, error) {
	t, findings := p.Load()
	if err := findings.Err(); err != nil {
		return nil, err
	}
	for _, warning := range findings {
		o.Log.Warn().Msg(warning.String())
	}
	if o.Clock == nil {
		o.Clock = circuit.SystemClock{}
	}
	s := &Session{Topology: t, project: p, opts: o}
	if err := s.start(); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

func (s *Session) start() (err error) {
	p, mode := s.project, s.opts.Mode
	if err := s.lock(coreLock, mode.Core); err != nil {
		return err
	}
	if err := s.lock(appLock, mode.Apps); err != nil {
		return err
	}
	if s.spool, err = p.spool(); err != nil {
		return err
	}
	host, poll, err := p.newHost(s.Topology, s.spool, s.opts)
	if err != nil {
		return err
	}
	if s.host = host; mode.Apps {
		s.spawn(host.Run) // first, so that it is still there for the commands that a stop lets finish
	}
	if !mode.Core {
		return nil
	}
	if s.opts.Tools == nil {
		s.opts.Tools = host.Tools(func() bool { return mode.Apps || p.held(appLock) })
	}
	built, err := p.newNodes(s.Topology, s.opts)
	if err != nil {
		return err
	}
	if s.Circuit, err = p.openCircuit(s.Topology, built, s.opts); err != nil {
		return err
	}
	s.undo = append(s.undo, s.Circuit.Close)
	if err := s.Circuit.Start(); err != nil {
		return err
	}
	s.spawn(func(ctx context.Context) {
		if err := p.serveStatus(ctx, s.Circuit.Status); err != nil {
			s.opts.Log.Warn().Err(err).Msg("cannot listen on the status socket, so `myelin status` shows only what the journal knows")
		}
	})
	s.bridge = bridge.New(s.spool, s.Circuit, s.opts.Log)
	s.stopBridge = s.spawn(func(ctx context.Context) { s.bridge.Run(ctx, poll) })
	return nil
}

func (s *Session) lock(name string, wanted bool) error {
	if !wanted {
		return nil
	}
	unlock, err := s.project.lock(name, holder{Mode: "mode " + s.opts.Mode.String(), Socket: s.project.socket()})
	if err == nil {
		s.undo = append(s.undo, func() error { unlock(); return nil })
	}
	return err
}

// spawn runs a loop until the session stops, or stop is called.
func (s *Session) spawn(loop func(context.Context)) (stop func() error) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { loop(ctx) })
	stop = func() error {
		cancel()
		running.Wait()
		return nil
	}
	s.undo = append(s.undo, stop)
	return stop
}

// Stop lets running work finish for a few seconds, writes every file and frees the locks.
func (s *Session) Stop() error {
	var errs []error
	for _, undo := range slices.Backward(s.undo) {
		errs = append(errs, undo())
	}
	s.undo = nil
	return errors.Join(errs...)
}

// Idle waits until the apps have had a frame and all that can be done now is done.
func (s *Session) Idle(ctx context.Context) error {
	for {
		if s.opts.Mode.Apps {
			if err := s.host.Frame(ctx); err != nil {
				return err
			}
		}
		if s.Circuit == nil {
			return nil
		}
		if err := s.bridge.Drain(ctx); err != nil {
			return err
		}
		if err := s.Circuit.Idle(ctx); err != nil || s.spool.Empty() {
			return err
		}
	}
}

// Finish is [Session.Idle] for a session that is to stop next. An event that
// comes later stays in the spool, whole.
func (s *Session) Finish(ctx context.Context) error {
	if err := s.Idle(ctx); err != nil || s.Circuit == nil {
		return err
	}
	return errors.Join(s.stopBridge(), s.Idle(ctx))
}
