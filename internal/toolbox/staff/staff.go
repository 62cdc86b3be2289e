// Package staff holds the tools with which an agent hires others and wires its own
// pipeline. They only write files: it knows no circuit, and no reload.
package staff

import (
	"time"

	"github.com/myelin/myelin/internal/agentdir"
	"github.com/myelin/myelin/bridge/tool"
)

// Options are what the tools need of the project.
type Options struct {
	// Root is the folder of all agents.
	Root string
	Now  func() time.Time
	// CheckPipeline returns what is wrong with a pipeline.yaml for that agent.
	CheckPipeline func(agent string, source []byte) error
}

// Tools returns every tool of the package, acting for a.
func Tools(*agentdir.Agent, Options) []tool.Tool { return nil }
