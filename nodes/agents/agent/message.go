package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/internal/agentdir"
	"github.com/myelin/myelin/nodes"
	"github.com/myelin/myelin/topology"
)

// The events that agents send each other, and their source.
const (
	messageType = "agent.message"
	answerType  = "agent.answer"
	agentSource = "agent"
)

// A message is what a turn is about.
type message struct {
	nodes.Conversation
	// ReplyTo is the agent that waits for the answer, if one does.
	ReplyTo *asker
	text    string
	// key, if set, names the reply's file.
	key string
}

// An asker is an agent that wrote to another, and the conversation that it did
// that for. The answer resumes it, and so finds its way back to the first who asked.
type asker struct {
	Agent string `json:"agent"`
	nodes.Conversation
	ReplyTo *asker `json:"reply_to,omitempty"`
}

// A letter is an event from one agent to another.
type letter struct {
	Type string `json:"type"`
	To   string `json:"to"`
	nodes.Conversation
	Payload letterPayload `json:"payload"`
}

type letterPayload struct {
	From    string `json:"from"`
	Text    string `json:"text"`
	ReplyTo *asker `json:"reply_to,omitempty"`
}

// readMessage takes an event's words, and any other file whole.
func readMessage(in *circuit.Activation) (m message, err error) {
	doc, err := in.Input.Doc()
	if err != nil && strings.EqualFold(path.Ext(in.Input.Path), ".json") {
		return m, err
	}
	m.Conversation = nodes.ConversationOf(doc)
	m.text = cmp.Or(nodes.TextField(doc, "payload.text"), nodes.TextField(doc, "text"))
	var l letter
	switch kind := nodes.TextField(doc, "type"); {
	case (kind == messageType || kind == answerType) && topology.DecodeJSON(in.Content(), &l) == nil:
		what := map[string]string{messageType: "Message", answerType: "Answer"}[kind]
		m.ReplyTo, m.text = l.Payload.ReplyTo, fmt.Sprintf("%s from the agent %s:\n%s", what, l.Payload.From, l.Payload.Text)
	case m.text == "" || !strings.EqualFold(path.Ext(in.Input.Path), ".json") || !onlyWords(doc):
		m.text = fmt.Sprintf("The file %s holds:\n%s", in.Input.Path, in.Input.Text())
	}
	return m, nil
}

// onlyWords reports whether a JSON file is a message, and not data that has a text.
func onlyWords(doc any) bool {
	fields, _ := doc.(map[string]any)
	if payload, ok := fields["payload"].(map[string]any); ok {
		return len(payload) == 1 || nodes.TextField(doc, "type") == "message.received"
	}
	envelope := []string{"text", "id", "type", "source", "session_id", "summary", "created_at", "expire_at", "agent", "to"}
	return !slices.ContainsFunc(slices.Collect(maps.Keys(fields)), func(name string) bool { return !slices.Contains(envelope, name) })
}

type sendArgs struct {
	To   string `json:"to" jsonschema:"the id of your parent or of one of your children"`
	Text string `json:"text"`
}

// sendTool only judges a message. The turn's commit posts it, so that it is sent
// once and keeps its cause.
func sendTool(root, from string) tool.Tool {
	help := "Writes to another agent when your turn ends. Its answer comes later, as a new message."
	return tool.Local(tool.Idempotent(tool.New(nodes.AgentSend, help, func(_ context.Context, _ tool.Call, args sendArgs) (string, error) {
		if family := agentdir.ReadFamily(root); !family.Related(from, args.To) {
			parent := family.Ancestors(from)
			return "", tool.Failf("%q is neither your parent nor your child; you can write to %v", args.To, slices.Concat(parent[:min(len(parent), 1)], family.Children(from)))
		}
		return "It will be sent when you end this turn. Do not wait for the answer.", nil
	})))
}

// mail returns the letters of a finished turn: what it sent, and its answer to an agent that asked.
func (t *turn) mail() (updates []circuit.Update, err error) {
	me, m := t.agent.ID, t.message
	var letters []letter
	for _, r := range t.results {
		if r.Command == nodes.AgentSend && r.Status == nodes.Done {
			letters = append(letters, letter{
				Type: messageType, To: nodes.TextField(r.Kwargs, "to"),
				Conversation: nodes.Conversation{Source: agentSource, SessionID: strings.TrimSuffix(me+":"+m.firstSession(), ":")},
				Payload:      letterPayload{me, nodes.TextField(r.Kwargs, "text"), &asker{me, m.Conversation, m.ReplyTo}},
			})
		}
	}
	if to := m.ReplyTo; to != nil && !t.reply.silent() && t.answers(to.Agent, letters) {
		letters = append(letters, letter{answerType, to.Agent, to.Conversation, letterPayload{me, t.reply.Text, to.ReplyTo}})
	}
	for i, l := range letters {
		content, err := circuit.JSON(l)
		if err != nil {
			return nil, err
		}
		name := sha256.Sum256(fmt.Append(nil, t.in.Node.ID, t.in.Input.Path, t.in.Version, i))
		updates = append(updates, circuit.Update{To: t.post, Key: fmt.Sprintf("%.8x", name), Content: content})
	}
	return updates, nil
}

// answers reports whether the turn's reply goes to the agent that asked. After
// passing the question down it does not, since the real answer is still to come.
func (t *turn) answers(asker string, sent []letter) bool {
	family := agentdir.ReadFamily(t.env.Agents)
	passedDown := slices.ContainsFunc(sent, func(l letter) bool { return l.To != asker && family[l.To].ParentID == t.agent.ID })
	return !passedDown && family.Related(t.agent.ID, asker) // any file can name an asker
}

// firstSession is that of the conversation that began it all, which keeps the
// errands of different people apart.
func (m message) firstSession() string {
	session := m.SessionID
	for a := m.ReplyTo; a != nil; a = a.ReplyTo {
		session = a.SessionID
	}
	return session
}
