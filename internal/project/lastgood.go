package project

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/myelin/myelin/internal/base/durable"
	"github.com/myelin/myelin/topology"
)

func (p *Project) lastGoodFile() string { return filepath.Join(p.stateDir(), "last-good.yaml") }

// loadForStart returns the topology to run. With lastGood, a bad file is passed
// over for the last one that ran, and fault says why.
func (p *Project) loadForStart(o Options) (t *topology.Topology, fault, err error) {
	t, findings := p.Load()
	if fault = findings.Err(); fault == nil {
		return t, nil, p.prepareStart(t, o)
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
		return nil, nil, errors.Join(fault, fmt.Errorf("and the last topology that worked no longer does:\n%w", findings.Err()))
	}
	o.Log.Error().Err(fault).Msg("the topology has errors; running the last one that worked")
	return t, fault, p.prepareStart(t, o)
}

// likelyToRun returns the saved topology, or if that has errors the last that ran, or nil.
func (p *Project) likelyToRun() *topology.Topology {
	t, _ := p.Load()
	if source, err := os.ReadFile(p.lastGoodFile()); t == nil && err == nil {
		t, _ = p.parse(source)
	}
	return t
}

// prepareStart says what is doubtful in the topology that is to start, and makes a place for agents.
func (p *Project) prepareStart(t *topology.Topology, o Options) error {
	logWarnings(o, t.Warnings, nil)
	return os.MkdirAll(p.AgentsDir(), 0o777)
}

func (s *Session) keepAsLastGood(t *topology.Topology) {
	name := s.project.lastGoodFile()
	if kept, _ := os.ReadFile(name); s.opts.Mode.Core && !bytes.Equal(kept, t.Source) {
		if err := durable.WriteFile(name, t.Source); err != nil {
			s.opts.Log.Warn().Err(err).Msg("cannot keep the topology for --last-good")
		}
	}
}
