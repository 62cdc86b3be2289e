package agent

import (
	"context"
	"errors"
	"path"
	"strings"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/internal/agentdir"
	"github.com/myelin/myelin/nodes"
	"github.com/myelin/myelin/topology"
)

// A turn is one message, and all that the agent does until it has answered.
// It is gone through again after a crash or a wait, from its recorded steps.
type turn struct {
	env     nodes.Env
	in      *circuit.Activation
	agent   *agentdir.Agent
	post    *topology.Emit
	message message
	// audience is who reads the reply in the end, as in [tool.Call].
	audience string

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

func (t *turn) take(ctx context.Context) (_ []circuit.Update, err error) {
	if t.audience, err = t.env.Audience(t.in, t.message.Conversation); err != nil {
		return nil, err
	}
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
	unsaid := t.speak(ctx)
	if unsaid != nil && !errors.Is(unsaid, circuit.ErrPermanent) {
		return nil, unsaid
	}
	if err := t.reflect(ctx); err != nil {
		return nil, err
	}
	files, err := t.replyFiles()
	if err != nil {
		return nil, err
	} else if unsaid != nil { // its letters wait for the retry, or they would be sent twice
		return nil, circuit.FailWith(unsaid, files)
	}
	letters, err := t.mail()
	return append(letters, files...), err
}

// speak answers through the app that the message came by, if there is one.
func (t *turn) speak(ctx context.Context) error {
	if t.reply.silent() || t.message.ReplyTo != nil || !t.env.Tools.Replies(t.message.Source+".send") {
		return nil
	}
	_, err := t.env.Say(ctx, t.in, "reply", t.message.Conversation, t.reply.Text)
	return err
}

func (t *turn) replyFiles() (updates []circuit.Update, err error) {
	if t.reply.silent() {
		return nil, nil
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
