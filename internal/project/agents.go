package project

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/myelin/myelin/internal/agentdir"
	"github.com/myelin/myelin/internal/roster"
	"github.com/myelin/myelin/topology"
)

const (
	// agentsPoll is the least time between looks at the agents' folders.
	agentsPoll = 250 * time.Millisecond
	// agentsRest is how many times longer than a look the pause after it is, so that
	// many agents cost an idle circuit little more than a few. agentsLatest caps it.
	agentsRest   = 200
	agentsLatest = 3 * time.Second
)

// CheckPipeline returns all that is wrong with source as the pipeline.yaml of an
// agent, one finding a line. It is checked with the rest of the topology.
func (p *Project) CheckPipeline(agent string, source []byte) error {
	a, err := agentdir.Load(p.AgentsDir(), agent, nil)
	if err != nil {
		return err
	}
	catalog := p.kinds.Catalog(p.Env)
	catalog.Additions = func(dir string, t *topology.Topology) topology.Additions {
		return roster.Read(dir, t, p.kinds.tools(t), &roster.Proposal{Agent: agent, Source: source})
	}
	t, findings := topology.Load(p.Dir, catalog)
	if t == nil { // what runs is then the last that worked
		if lastGood, err := os.ReadFile(p.lastGoodFile()); err == nil {
			t, findings = topology.Parse(lastGood, p.Dir, catalog)
		}
	}
	if t == nil {
		return fmt.Errorf("no pipeline can be checked while %s has errors; a person must mend it", TopologyFile)
	}
	var faults []error
	for _, f := range findings {
		if f.File == roster.PipelineFile(a) && f.Tolerated {
			f.File, f.Warning = "pipeline.yaml", false
			faults = append(faults, errors.New(f.String()))
		}
	}
	return errors.Join(faults...)
}

// reloadAgents takes up a change in the agents' folders, whatever the state of the
// topology's file. The caller holds s.reloading.
func (s *Session) reloadAgents() {
	began, running := time.Now(), s.Topology()
	stamp := agentdir.Stamp(s.project.AgentsDir())
	s.saved.agentsDue = began.Add(min(max(agentsPoll, agentsRest*time.Since(began)), agentsLatest))
	if s.saved.agents == "" {
		s.saved.agents = running.Stamp
	}
	if stamp == s.saved.agents && (s.saved.agentsFault == "" || time.Since(s.saved.agentsTried) < reloadRetry) {
		return
	}
	catalog := s.project.kinds.Catalog(s.project.Env)
	catalog.MayBeEmpty = true // the last agent may have gone
	t, findings := topology.Parse(running.Source, s.project.Dir, catalog)
	err := findings.Err()
	if s.saved.agents, s.saved.agentsTried = stamp, time.Now(); err == nil {
		err = s.swap(t)
	}
	if err == nil {
		s.saved.agentsFault = ""
	} else if s.saved.agentsFault != err.Error() {
		s.saved.agentsFault = err.Error()
		s.opts.Log.Error().Err(err).Msg("the agents' folders have changed, and cannot be taken up until this is mended")
	}
}
