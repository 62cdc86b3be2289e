package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/internal/agentdir"
	"github.com/myelin/myelin/internal/privacy/supplied"
	"github.com/myelin/myelin/nodes/model"
)

// nearestMemories is how many memories a turn starts with, at most.
const nearestMemories = 5

// All that a turn starts from is recorded. Were its first request any different
// after a wait or a crash, the model might make its calls anew.

// perceive returns the conversation that the model is to go on with. What
// changes from turn to turn comes last, so that the server's prompt cache hits.
func (t *turn) perceive(ctx context.Context) ([]model.Message, error) {
	if err := t.readBrief(ctx); err != nil {
		return nil, err
	}
	r, err := once(ctx, t.in, "recall", []string{t.message.SessionID, t.message.text}, t.recall)
	if err != nil {
		return nil, err
	}
	t.supply(r.Memories)
	t.in.Distrust(cmp.Or(r.History.Untrusted, r.Memories.Untrusted))
	room := t.brief.Room
	earlier, err := t.recount(ctx, r.History, room/2)
	asked := model.Message{Role: model.User, Text: r.Memories.within(room / 6)}
	text := fitTokens(t.message.text, max(room*7/8-tokensOf(earlier...)-tokensOf(asked), leastPrompt))
	if asked.Text += text; text != t.message.text {
		t.message.text = text
		t.noteCut("the message was shortened")
	}
	return slices.Concat([]model.Message{{Role: model.System, Text: t.brief.Prompt}}, earlier, []model.Message{asked}), err
}

// supply notes what the turn starts from that no stranger has had a hand in, so
// that it may be sent out even after one has.
func (t *turn) supply(m memories) {
	t.env.Supplied = supplied.Links(t.brief.Prompt)
	if t.in.Untrusted() == "" {
		t.env.Supplied = append(t.env.Supplied, t.message.text)
	}
	for _, found := range m.Results {
		if found.Untrusted == "" {
			t.env.Supplied = append(t.env.Supplied, supplied.Links(found.Text)...)
		}
	}
}

// once records what look gives, as a step.
func once[T any](ctx context.Context, in *circuit.Activation, name string, request any, look func(ctx context.Context, key string) (T, error)) (seen T, err error) {
	recorded, err := in.Step(ctx, circuit.Step{
		Name: name, Kind: name, Request: request,
		Do: func(ctx context.Context, key string) (circuit.Result, error) {
			seen, err := look(ctx, key)
			if err != nil {
				return circuit.Result{}, err
			}
			value, err := json.Marshal(seen)
			return circuit.Result{Value: value}, err
		},
	})
	if err != nil {
		return seen, err
	}
	return seen, json.Unmarshal(recorded, &seen)
}

// readBrief also sees to it that a turn does not go on in the folder of a successor.
func (t *turn) readBrief(ctx context.Context) error {
	type briefing struct {
		Brief
		Predecessor string
	}
	predecessor := agentdir.LastArchived(t.env.Agents, t.agent.ID)
	b, err := once(ctx, t.in, "brief", t.agent.ID, func(ctx context.Context, _ string) (briefing, error) {
		tools, err := t.env.Find(ctx, t.in, "*")
		return briefing{NewBrief(t.env, forAudience(t.agent, t.audience), tools), predecessor}, err
	})
	if err == nil && predecessor > b.Predecessor {
		return circuit.Permanent(fmt.Errorf("the agent %s was destroyed during this turn, and another has its name now; send that one a new message", t.agent.ID))
	}
	t.brief, t.reply.Cuts = b.Brief, b.Cuts
	return err
}

func (t *turn) noteCut(cut string) {
	if !slices.Contains(t.reply.Cuts, cut) {
		t.reply.Cuts = append(t.reply.Cuts, cut)
	}
}

type recollection struct {
	History  history  `json:"history"`
	Memories memories `json:"memories"`
}

// memories is a result of memory.search.
type memories struct {
	Results []struct {
		Text      string `json:"text"`
		File      string `json:"file,omitempty"`
		Line      int    `json:"line,omitempty"`
		Untrusted string `json:"untrusted,omitempty"`
	} `json:"results"`
	Untrusted string `json:"untrusted,omitempty"`
}

func (t *turn) recall(ctx context.Context, key string) (r recollection, err error) {
	const search, longestQuery = "memory.search", 300
	tools, err := t.env.Find(ctx, t.in, search)
	if err != nil {
		return r, err
	}
	if r.History, err = readHistory(t.agent, t.session()); err != nil {
		return r, err
	}
	query := strings.TrimSuffix(fitTokens(t.message.text, longestQuery), cutMark)
	call, err := t.env.Request(t.in, t.message.Conversation, key)
	if err != nil {
		return r, err
	}
	call.Args = []byte(compact(map[string]any{"query": query, "limit": nearestMemories}))
	found, err := tools[search].Call(ctx, call)
	if failure, ok := errors.AsType[*tool.Failure](err); ok {
		t.env.Log.Warn().Err(failure).Msg("this turn starts with no memories")
		return r, nil
	} else if err != nil {
		return r, t.env.OrWait(err, "memory")
	}
	return r, json.Unmarshal(found, &r.Memories)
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
	return "From your memory, which may or may not bear on this:\n" + fitTokens(b.String(), room) + "\n---\n"
}
