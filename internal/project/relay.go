package project

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/topology"
)

// errRemote keeps a command from starting a second circuit, which would take the first one's events.
var errRemote = errors.New("this folder serves a circuit on another machine; give the command there, " +
	"or make this folder the circuit's home with `myelin run --mode core`")

// relay joins this folder's spool to those of the other machines.
func (s *Session) relay() error {
	p, link := s.project, s.link
	switch {
	case link == nil:
		return nil
	case s.opts.Mode.Core:
		s.appRelay = s.home.AppRelay(s.spool, s.admitApp)
		s.onStop(spawn(s.appRelay.Run))
		return nil
	case !s.opts.Mode.Apps:
		return nil
	case p.isHome():
		s.opts.Log.Info().Msgf("the circuit has run in this folder, so the apps use its spool and not the cluster; if its home is elsewhere, delete %s", p.lockFile(coreLock, ".lock"))
		return nil
	}
	away, err := s.spool.RemoteSpool(s.opts.Log)
	if err != nil {
		return err
	}
	remote := func() bool { return !p.isHome() } // a new project's apps may start before its core
	s.onStop(spawn(func(ctx context.Context) { link.SendEvents(ctx, away, remote) }))
	for _, kind := range p.kinds.Apps { // every kind, since a reload may add an app
		name := kind.Spec().Name
		ready := func() bool {
			a := s.current.Load()
			return a != nil && s.runsApp(a.Topology, name) && !a.host.CannotStart(name) && remote()
		}
		s.onStop(spawn(func(ctx context.Context) { link.FetchCalls(ctx, away, name, ready) }))
	}
	return nil
}

// isHome reports whether a circuit has ever run in this folder.
func (p *Project) isHome() bool {
	_, err := os.Stat(p.lockFile(coreLock, ".lock"))
	return err == nil
}

// Remote reports whether this folder's apps or workers serve a circuit on another machine.
func (p *Project) Remote() bool {
	if _, err := os.Stat(p.stateDir()); err != nil || p.isHome() {
		return false
	}
	t, _ := p.Load()
	spool, err := p.spool()
	_, noWorker := os.Stat(p.workerMark())
	return err == nil && (noWorker == nil || spool.Borrower() != "") && (t == nil || t.Cluster != nil)
}

// placed reports whether an app process with these labels runs app.
func placed(app topology.App, labels []string) bool {
	return slices.Contains(labels, app.RunsOn) || app.RunsOn == "" && len(labels) == 0
}

func (s *Session) runsApp(t *topology.Topology, name string) bool {
	return s.opts.Mode.Apps && slices.ContainsFunc(t.Apps, func(app topology.App) bool { return app.Name == name && placed(app, s.opts.Labels) })
}

// checkLabels turns away a label that would run nothing.
func checkLabels(t *topology.Topology, labels []string) error {
	for _, label := range labels {
		if label == "" || !slices.ContainsFunc(t.Apps, func(app topology.App) bool { return app.RunsOn == label }) {
			return fmt.Errorf("no app has runs_on: %q; give that key to one under apps in %s, or leave out --label", label, TopologyFile)
		}
	}
	return nil
}

// servedHere reports whether a process in this folder runs app.
func (s *Session) servedHere(app topology.App) bool {
	if s.opts.Mode.Apps {
		return placed(app, s.opts.Labels)
	}
	return s.project.held(appLock) && placed(app, s.project.holder(appLock).AppLabels)
}

func (s *Session) admitApp(name string) error {
	if a := s.current.Load(); a != nil {
		for _, app := range a.Apps {
			if app.Name == name && s.servedHere(app) {
				return fmt.Errorf("the circuit's home runs the %s app itself; run the home with --mode core, or give the app runs_on", name)
			} else if app.Name == name {
				return nil
			}
		}
	}
	return fmt.Errorf("the topology at the circuit's home has no %s app; add it there", name)
}

// appTools returns the stand-ins for the apps' commands, wherever the apps run.
func (s *Session) appTools(a *assembly) tool.Set {
	tools := tool.Set{}
	for _, app := range a.Apps {
		up := func() bool { return s.servedHere(app) || s.appRelay != nil && s.appRelay.Present(app.Name) }
		for name, command := range a.host.Tools(up) {
			if !strings.HasPrefix(name, app.Name+".") {
				continue
			}
			if tools[name] = command; a.Cluster != nil {
				tools[name] = clusteredCommand{command, app, s}
			}
		}
	}
	return tools
}

// A clusteredCommand says why its app is away, in a project that has a cluster.
type clusteredCommand struct {
	tool.Tool
	app     topology.App
	session *Session
}

func (c clusteredCommand) Call(ctx context.Context, call tool.Call) (json.RawMessage, error) {
	result, err := c.Tool.Call(ctx, call)
	pending, ok := errors.AsType[*tool.Pending](err)
	s := c.session
	if !ok || !pending.Down || s.appRelay == nil || s.servedHere(c.app) || s.appRelay.Present(c.app.Name) {
		return result, err
	}
	start := "myelin run --mode app"
	if c.app.RunsOn != "" {
		start += " --label " + c.app.RunsOn
	}
	pending.Reason = fmt.Sprintf("the %s app is not running, or is cut off; start it with `%s`, or see the log on its machine", c.app.Name, start)
	if fault := s.link.Fault(); fault != nil {
		pending.Reason = fmt.Sprintf("the %s app is out of reach: %v", c.app.Name, fault)
	}
	return nil, pending
}
