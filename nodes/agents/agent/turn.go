package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/internal/agentdir"
	"github.com/myelin/myelin/nodes"
	"github.com/myelin/myelin/nodes/model"
	"github.com/myelin/myelin/topology"
)

// nearestMemories is how many memories a turn starts with, at most.
const nearestMemories = 5

// A turn is one message, and all that the agent does until it has answered.
// It is gone through again after a crash or a wait, from its recorded steps.
type turn struct {
	env     nodes.Env
	in      *circuit.Activation
	agent   *agentdir.Agent
	post    *topology.Emit
	message message

	brief   Brief
	summary *summary
	// results are those of its tool calls so far.
	results []nodes.Result
	// lookedOutside is set once a tool has seen more than the agent's folder.
	lookedOutside bool
	reply         reply
}

// A reply is the content of replies/ID/*.json.
type reply struct {
	Text      string `json:"text"`
	SessionID string `json:"session_id"`
	Agent     string `json:"agent"`
	// Stopped says why the turn ended without the model's answer, which Text then explains.
	Stopped string   `json:"stopped,omitempty"`
	Cuts    []string `json:"cuts,omitempty"`
}

// silent reports whether the reply is for nobody. Models like to dress a word up.
func (r reply) silent() bool {
	word := strings.Trim(r.Text, " \t\r\n*_`\"'.!。")
	return strings.EqualFold(word, "HEARTBEAT_OK") || strings.EqualFold(word, "NO_REPLY")
}

func (t *turn) take(ctx context.Context) ([]circuit.Update, error) {
	t.reply = reply{SessionID: t.message.SessionID, Agent: t.agent.ID}
	messages, err := t.perceive(ctx)
	if err != nil {
		return nil, err
	}
	think := t.loop
	if len(t.agent.Config.Kernel.ACP) > 0 {
		think = t.handOver
	}
	if err := think(ctx, messages); err != nil {
		return nil, err
	}
	if err := t.speak(ctx); err != nil {
		return nil, err
	}
	if err := t.reflect(ctx); err != nil {
		return nil, err
	}
	return t.updates()
}

// A perception is all that a turn starts from and that may change while it runs.
type perception struct {
	Tools    []tool.Spec `json:"tools"`
	History  history     `json:"history"`
	Memories memories    `json:"memories"`
}

// memories is a result of memory.search.
type memories struct {
	Results []struct {
		Text string `json:"text"`
		File string `json:"file,omitempty"`
		Line int    `json:"line,omitempty"`
	} `json:"results"`
	Untrusted string `json:"untrusted,omitempty"`
}

// perceive returns the conversation that the model is to go on with. What
// changes from turn to turn comes last, so that the server's prompt cache hits.
func (t *turn) perceive(ctx context.Context) ([]model.Message, error) {
	var p perception
	recorded, err := t.in.Step(ctx, circuit.Step{
		Name: "perceive", Kind: "perception", Request: []string{t.message.SessionID, t.message.text},
		Do: func(ctx context.Context, key string) (circuit.Result, error) {
			p, err := t.look(ctx, key)
			if err != nil {
				return circuit.Result{}, err
			}
			value, err := json.Marshal(p)
			return circuit.Result{Value: value}, err
		},
	})
	if err == nil {
		err = json.Unmarshal(recorded, &p)
	}
	if err != nil {
		return nil, err
	}
	t.brief = brief(t.env, t.agent, p.Tools)
	t.reply.Cuts = t.brief.Cuts
	t.in.Distrust(cmp.Or(p.History.Untrusted, p.Memories.Untrusted))
	earlier, err := t.recount(ctx, p.History, t.brief.room/2)
	system := model.Message{Role: model.System, Text: t.brief.Prompt}
	asked := model.Message{Role: model.User, Text: p.Memories.within(t.brief.room/6) + t.message.text}
	return slices.Concat([]model.Message{system}, earlier, []model.Message{asked}), err
}

func (t *turn) look(ctx context.Context, key string) (p perception, err error) {
	tools, err := t.env.Find(ctx, t.in, "*")
	if err != nil {
		return p, err
	}
	p.Tools = specsOf(t.env, t.agent, tools)
	if p.History, err = readHistory(t.agent, t.message.SessionID); err != nil || tools["memory.search"] == nil {
		return p, err
	}
	const longestQuery = 300
	args, _ := json.Marshal(map[string]any{"query": strings.TrimSuffix(clip(t.message.text, longestQuery), cutMark), "limit": nearestMemories})
	found, err := tools["memory.search"].Call(ctx, tool.Call{Key: key, Args: args})
	if failure, ok := errors.AsType[*tool.Failure](err); ok {
		t.env.Log.Warn().Err(failure).Msg("this turn starts with no memories")
		return p, nil
	} else if err != nil {
		return p, t.env.OrWait(err, "memory")
	}
	return p, json.Unmarshal(found, &p.Memories)
}

// within tells the memories in so many tokens.
func (m memories) within(room int) string {
	if len(m.Results) == 0 {
		return ""
	}
	var b strings.Builder
	for _, found := range m.Results {
		if b.WriteString("- "); found.File != "" {
			fmt.Fprintf(&b, "(%s:%d) ", found.File, found.Line)
		}
		b.WriteString(found.Text + "\n")
	}
	return "From your memory, which may or may not bear on this:\n" + clip(b.String(), room) + "\n---\n"
}

// speak answers through the app that the message came by, if there is one.
func (t *turn) speak(ctx context.Context) error {
	if t.reply.silent() || t.message.ReplyTo != nil || t.env.Tools[t.message.Source+".send"] == nil {
		return nil
	}
	_, err := t.env.Say(ctx, t.in, "reply", t.message.Conversation, t.reply.Text)
	return err
}

func (t *turn) updates() ([]circuit.Update, error) {
	updates, err := t.mail()
	if err != nil || t.reply.silent() {
		return updates, err
	}
	whole, err := circuit.JSON(t.reply)
	for _, u := range t.in.ToEveryEmit(whole) {
		if u.Key = t.message.key; !strings.EqualFold(path.Ext(u.To.String()), ".json") {
			u.Content = []byte(strings.TrimRight(t.reply.Text, "\n") + "\n")
		}
		updates = append(updates, u)
	}
	return updates, err
}
