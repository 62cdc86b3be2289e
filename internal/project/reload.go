package project

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/internal/durable"
	"github.com/myelin/myelin/topology"
)

const (
	// reloadPoll is the time between looks at the topology's file. A look is one
	// system call, and sees every way of saving, also through a link.
	reloadPoll = 100 * time.Millisecond
	// reloadRetry is how often a bad file is read again, since the fault may lie
	// in a file that it names.
	reloadRetry = 2 * time.Second
)

// saved is what a session knows of the topology's file.
type saved struct {
	info    fs.FileInfo
	checked time.Time
}

func (p *Project) topologyFile() string { return filepath.Join(p.Dir, TopologyFile) }

func (p *Project) lastGoodFile() string { return filepath.Join(p.stateDir(), "last-good.yaml") }

// loadForStart returns the topology to run. With lastGood, a bad file is passed
// over for the last one that ran, and fault says why.
func (p *Project) loadForStart(o Options) (t *topology.Topology, fault, err error) {
	t, findings := p.Load()
	if fault = findings.Err(); fault == nil {
		logWarnings(o, findings)
		return t, nil, nil
	}
	source, readErr := os.ReadFile(p.lastGoodFile())
	switch {
	case readErr != nil && o.LastGood:
		return nil, nil, errors.Join(fault, errors.New("no topology has run here yet, so --last-good has none to use"))
	case readErr != nil:
		return nil, nil, fault
	case !o.LastGood:
		return nil, nil, errors.Join(fault, errors.New("mend it, or run the last topology that worked with --last-good"))
	}
	if t, findings = p.parse(source); t == nil {
		return nil, nil, errors.Join(fault, errors.New("and the last topology that worked no longer does:"), findings.Err())
	}
	o.Log.Error().Err(fault).Msg("the topology has errors; running the last one that worked")
	return t, fault, nil
}

func logWarnings(o Options, findings topology.Findings) {
	for _, warning := range findings {
		o.Log.Warn().Msg(warning.String())
	}
}

func (s *Session) keepAsLastGood(t *topology.Topology) {
	name := s.project.lastGoodFile()
	if kept, _ := os.ReadFile(name); s.opts.Mode.Core && !bytes.Equal(kept, t.Source) {
		if err := durable.WriteFile(name, t.Source); err != nil {
			s.opts.Log.Warn().Err(err).Msg("cannot keep the topology for --last-good")
		}
	}
}

func (s *Session) watchTopology(ctx context.Context) {
	ticker := time.NewTicker(reloadPoll)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			s.reloadIfSaved()
		}
	}
}

// reloadIfSaved swaps in the topology's file, if it has changed, is whole and is good.
func (s *Session) reloadIfSaved() {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	info, err := os.Stat(s.project.topologyFile())
	if err != nil { // an editor moves the old file away before it writes the new
		return
	}
	last, running := s.saved.info, s.Topology()
	same := last != nil && os.SameFile(last, info) && last.Size() == info.Size() && last.ModTime().Equal(info.ModTime())
	if same && (s.fault.Load() == nil || time.Since(s.saved.checked) < reloadRetry) {
		return
	}
	source, whole := circuit.Settled(s.project.topologyFile(), max(running.Limits.Settle-time.Since(info.ModTime()).Abs(), 0))
	if now, err := os.Stat(s.project.topologyFile()); !whole || err != nil || !now.ModTime().Equal(info.ModTime()) {
		return
	}
	s.saved = saved{info, time.Now()}
	t, findings := s.project.parse(source)
	if err = findings.Err(); err == nil {
		err = s.swap(t)
	}
	if err == nil {
		logWarnings(s.opts, findings)
		s.fault.Store(nil)
	} else if before := s.fault.Swap(&err); before == nil || (*before).Error() != err.Error() {
		s.opts.Log.Error().Err(err).Msg("the saved topology has errors, so nothing has changed")
	}
}

// swap makes t the running topology. Whatever can fail comes before anything changes.
func (s *Session) swap(t *topology.Topology) (err error) {
	if s.opts.Adjust != nil {
		s.opts.Adjust(t)
	}
	old := s.current.Load()
	next, err := s.assemble(t, old)
	if err != nil {
		return err
	}
	changed := map[string]circuit.Node{}
	if s.Circuit != nil {
		if changed, err = s.build(next, old); err != nil {
			return err
		}
		if err := s.Circuit.Reload(t, changed); err != nil {
			return err
		}
	}
	if s.current.Store(next); next.host != old.host {
		s.stopHost()
		s.runHost(next.host)
	}
	s.keepAsLastGood(t)
	s.opts.Log.Info().Int("nodes", len(t.Nodes)).Int("changed", len(changed)).Msg("reloaded")
	return nil
}

// unchanged reports whether a node can go on running as it is.
func unchanged(n *topology.Node, next, old *assembly) bool {
	if old == nil {
		return false
	}
	before := old.Node(n.ID)
	return before != nil && before.Definition == n.Definition &&
		next.host == old.host && reflect.DeepEqual(next.Models, old.Models) && next.Limits.MaxFile == old.Limits.MaxFile
}

// fresh is the circuit as the bridge sees it: one that has first taken up a saved
// topology, so that a command typed after a save meets what was saved.
type fresh struct {
	*circuit.Circuit
	session *Session
}

func (f fresh) Put(ctx context.Context, inputs ...circuit.Input) error {
	f.session.reloadIfSaved()
	return f.Circuit.Put(ctx, inputs...)
}

func (f fresh) Carry(ctx context.Context, o circuit.Order) error {
	f.session.reloadIfSaved()
	return f.Circuit.Carry(ctx, o)
}

// parse is [Project.Load] for a topology that has been read already.
func (p *Project) parse(source []byte) (*topology.Topology, topology.Findings) {
	return topology.Parse(source, p.Dir, p.kinds.Catalog(p.Env))
}
