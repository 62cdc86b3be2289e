package messenger

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/myelin/myelin/apps/chat"
	"github.com/myelin/myelin/bridge"
	"github.com/myelin/myelin/internal/wording"
)

// maxIgnored bounds the memory that strangers can take.
const maxIgnored = 4096

// A Message is something that a person wrote.
type Message struct {
	// ID is the same if the message comes again, differs from that of any other
	// in any chat, and is safe in a file's name.
	ID string
	// Sender is the person's id, and Name is what they call themselves.
	Sender, Name string
	// Group is the group's id, or empty in private.
	Group string
	// Addressed says that it mentions the bot, or replies to it.
	Addressed bool
	// Text is plain, without the mention of the bot.
	Text string
}

func (msg Message) chat() Chat {
	if msg.Group != "" {
		return Chat{ID: msg.Group, Group: true}
	}
	return Chat{ID: msg.Sender}
}

// Receive deals with a message, and stores the app's cursor, unless that is nil,
// whether or not an event comes of it. After an error, give it the message
// again. Any goroutine may call it, and it never sends.
func (m *Messenger) Receive(cursor json.RawMessage, msg Message) error {
	if !m.hears(msg) {
		return m.pass(cursor)
	}
	if verdict, ok := parseVerdict(msg.Text); ok {
		// The cursor goes first: a verdict that a crash loses is not confirmed, and
		// is typed again, but none is ever given twice.
		if err := m.pass(cursor); err != nil {
			return err
		}
		m.remark(msg.chat(), m.decide(msg, verdict))
		return nil
	}
	if len(m.config.Owner) == 0 && msg.Group == "" {
		m.mention(msg.chat(), "sender", "this person has a memory, a diary and files of their own; if it is you, add the id to owner, to share those of the local chat")
	}
	event := m.event(msg)
	if tooLarge := m.env.CheckSize(event); tooLarge != nil { // the circuit reports it too
		m.remark(msg.chat(), "Your message was not taken: "+tooLarge.Error())
	}
	return m.env.Events.Emit(cursor, event)
}

func (m *Messenger) pass(cursor json.RawMessage) error {
	if cursor == nil {
		return nil
	}
	return m.env.Events.Emit(cursor)
}

func (m *Messenger) hears(msg Message) bool {
	switch {
	case msg.Group != "" && !slices.Contains(m.config.Groups, msg.Group):
		m.mention(msg.chat(), "group", "ignoring a group that is not listed; to answer there, add its id to groups")
	case msg.Group != "" && !msg.Addressed && !m.config.Overhear:
	case !slices.Contains(m.config.Allow, msg.Sender):
		m.mention(Chat{ID: msg.Sender}, "sender", "ignoring someone who is not listed; to answer them, add their id to allow")
	default:
		return strings.TrimSpace(msg.Text) != ""
	}
	return false
}

// mention logs someone once, and nothing of what they wrote.
func (m *Messenger) mention(who Chat, field, advice string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.ignored[who] {
		return
	}
	if m.ignored == nil || len(m.ignored) >= maxIgnored {
		m.ignored = map[Chat]bool{}
	}
	m.ignored[who] = true
	m.env.Log.Warn().Str(field, who.ID).Msg(advice)
}

func (m *Messenger) event(msg Message) bridge.Event {
	event := chat.Received(m.session(msg.chat()), msg.Text)
	event.ID, event.Source = m.app+"-"+msg.ID, m.app
	event.Payload, _ = wording.JSON(struct { // strings always encode
		Text   string `json:"text"`
		Sender string `json:"sender"`
		Name   string `json:"sender_name"`
	}{msg.Text, msg.Sender, msg.Name})
	return event
}
