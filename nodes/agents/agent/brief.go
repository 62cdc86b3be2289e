package agent

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/agentdir"
	"github.com/myelin/myelin/nodes"
	"github.com/myelin/myelin/nodes/model"
)

// unknownRoom is what a model is taken to hold when it does not say.
const unknownRoom = 32768

// A Brief is what an agent's model is told before any message.
type Brief struct {
	Agent  *agentdir.Agent
	Prompt string
	// Cuts say what was left out of the prompt to fit the context.
	Cuts  []string
	Tools []tool.Spec

	// room is what is left for history, message and tool results, in tokens.
	room int
}

// NewBrief returns what a turn of the agent would begin with, given its tools from the box.
func NewBrief(env nodes.Env, a *agentdir.Agent, tools tool.Set) Brief {
	return brief(env, a, specsOf(env, a, tools))
}

func specsOf(env nodes.Env, a *agentdir.Agent, tools tool.Set) (specs []tool.Spec) {
	for _, name := range tools.Names() {
		specs = append(specs, tools[name].Spec())
	}
	// An agent that has nobody to write to is spared the tokens.
	family := agentdir.ReadFamily(env.Agents)
	hires := slices.ContainsFunc(specs, func(s tool.Spec) bool { return agentdir.Canonical(s.Name) == "agent.create" })
	if hires || len(family.Ancestors(a.ID))+len(family.Children(a.ID)) > 0 {
		specs = append(specs, sendTool(env.Agents, a.ID).Spec())
	}
	return specs
}

// brief leaves a quarter of the context for the answer, and gives the prompt at
// most half of what the tools leave.
func brief(env nodes.Env, a *agentdir.Agent, tools []tool.Spec) Brief {
	b := Brief{Agent: a, Tools: tools, room: unknownRoom}
	if m, ok := env.Models[a.Config.Model].(model.Sized); ok {
		b.room = cmp.Or(m.Room(), unknownRoom)
	}
	b.room -= b.room / 4
	for _, spec := range tools {
		b.room -= agentdir.Tokens(spec.Name + spec.Help + string(spec.Schema))
	}
	const leastPrompt = 256
	b.Prompt, b.Cuts = a.Prompt(max(b.room/2, leastPrompt))
	b.room -= agentdir.Tokens(b.Prompt)
	return b
}

func (b Brief) offered() (tools []model.Tool) {
	for _, spec := range b.Tools {
		tools = append(tools, model.Tool{Name: spec.Name, Help: spec.Help, Schema: spec.Schema})
	}
	return tools
}

func tokensOf(messages ...model.Message) (n int) {
	const perMessage = 8
	for _, m := range messages {
		n += perMessage + agentdir.Tokens(m.Text)
		for _, call := range m.ToolCalls {
			n += perMessage + agentdir.Tokens(call.Name+string(call.Args))
		}
	}
	return n
}

const cutMark = "\n[the rest is cut to fit the context]"

// clip shortens text to about room tokens.
func clip(text string, room int) string {
	if agentdir.Tokens(text) <= room {
		return text
	}
	end := sort.Search(len(text), func(i int) bool { return agentdir.Tokens(text[:i]+cutMark) > room })
	return strings.ToValidUTF8(text[:max(end-1, 0)], "") + cutMark
}
