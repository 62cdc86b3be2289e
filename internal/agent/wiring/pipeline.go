package wiring

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/myelin/myelin/internal/agentdir"
	"github.com/myelin/myelin/topology"
)

const (
	pipelineFile = "pipeline.yaml"
	maxPipeline  = 1 << 20
	workFolder   = "work"
)

// harmless are the types that run no program, and choose no tool for themselves.
var harmless = []string{
	"approve", "call", "dedupe", "fanout", "gather", "heartbeat", "memory", "merge", "prompt",
	"recall", "schedule", "split", "switch", "template", "terminal", "wait",
}

// impliedTools are those that a type uses without naming them.
var impliedTools = map[string]string{"memory": "memory.add", "recall": "memory.search"}

// PipelineFile is the name that findings give an agent's pipeline.
func PipelineFile(a *agentdir.Agent) string { return fileOf(a, pipelineFile) }

func (r *reader) addPipeline(a *agentdir.Agent, proposal *Proposal) {
	source, err := readPipeline(a)
	if proposal != nil && proposal.Agent == a.ID {
		source, err = proposal.Source, nil
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		r.fail(PipelineFile(a), "%v", err)
	default:
		r.Pieces = append(r.Pieces, topology.Piece{File: PipelineFile(a), Source: source, Bounds: r.bounds(a)})
	}
}

// readPipeline follows no link, since findings quote the file.
func readPipeline(a *agentdir.Agent) ([]byte, error) {
	name := a.Path(pipelineFile)
	switch info, err := os.Lstat(name); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("this is a link, a folder or a device; put a plain file here")
	case info.Size() > maxPipeline:
		return nil, errors.New("the file is larger than 1 MB; shorten it")
	}
	return os.ReadFile(name)
}

func (r *reader) bounds(a *agentdir.Agent) *topology.Bounds {
	work, mail, replies := workFolder+"/"+a.ID+"/", "mail/"+a.ID+"/", "replies/"+a.ID+"/"
	return &topology.Bounds{
		Agent: a.ID, Model: a.Config.Model, Types: harmless, Refused: []string{"unattended"},
		Reads: []string{work, mail, replies}, Writes: []string{work, mail},
		MostNodes: 20, MostConcurrency: 4, Tick: time.Minute,
		Tool: func(name string) error { return r.mayCall(a, name) },
		Node: func(n *topology.Node) error {
			for _, m := range r.topology.Mounts {
				if topology.Fold(m.Name) == workFolder {
					return fmt.Errorf("pipelines keep their files in %s/, which is a mount here; a person must rename that in topology.yaml", workFolder)
				}
			}
			if name := impliedTools[n.Type]; name != "" {
				return r.mayCall(a, name)
			}
			if r.held[a.ID] != "" {
				return nil
			}
			return r.checkCall(a, n)
		},
	}
}

func (r *reader) mayCall(a *agentdir.Agent, name string) error {
	switch err := r.tools.CheckName(a, name); {
	case r.held[a.ID] != "": // its tools are not known, and its pipeline does not run
	case err != nil:
		return err
	case !a.Has(name):
		return fmt.Errorf("%s does not have the tool %q, so its pipeline cannot call it; use one of its own", a.ID, name)
	case a.Confirms(name):
		return fmt.Errorf("each use of %q needs a person's approval, so a pipeline cannot call it; emit to mail/%s/ and call it in a turn", name, a.ID)
	case name == "agent.send":
		return fmt.Errorf("%q works only in a turn; emit to mail/%s/ and send from there", name, a.ID)
	}
	return nil
}
