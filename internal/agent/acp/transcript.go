package acp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/myelin/myelin/internal/base/wording"
)

// maxText is the longest reply, and the largest file that is read, in bytes.
const maxText = 8 << 20

// A transcript gathers what an agent says and does.
type transcript struct {
	mu    sync.Mutex
	text  strings.Builder
	calls []Request
	index map[sdk.ToolCallId]int
	// paused says that a call came after the last text, so the next is a new paragraph.
	paused bool
}

func (t *transcript) add(u sdk.SessionUpdate, stream func(string)) error {
	switch {
	case u.AgentMessageChunk != nil && u.AgentMessageChunk.Content.Text != nil:
		return t.say(stream, u.AgentMessageChunk.Content.Text.Text)
	case u.ToolCall != nil:
		t.merge(u.ToolCall.ToolCallId, Request{u.ToolCall.Title, string(u.ToolCall.Kind), u.ToolCall.RawInput})
	case u.ToolCallUpdate != nil:
		c := u.ToolCallUpdate
		t.asked(sdk.ToolCallUpdate{ToolCallId: c.ToolCallId, Title: c.Title, Kind: c.Kind, RawInput: c.RawInput})
	}
	return nil
}

func (t *transcript) say(stream func(string), piece string) error {
	if piece == "" {
		return nil
	}
	t.mu.Lock()
	if t.paused && t.text.Len() > 0 && !strings.HasSuffix(t.text.String(), "\n") {
		piece = "\n\n" + piece
	}
	fits := t.text.Len()+len(piece) <= maxText
	if t.paused = false; fits {
		t.text.WriteString(piece)
	}
	t.mu.Unlock()
	if !fits {
		return fmt.Errorf("its reply is over %d MiB; ask it to write that much to a file", maxText>>20)
	}
	if stream != nil {
		stream(piece)
	}
	return nil
}

// note adds a last paragraph, once the agent has ended.
func (t *transcript) note(stream func(string), text string) {
	t.mu.Lock()
	t.paused = true
	t.mu.Unlock()
	_ = t.say(stream, "["+text+"]") // a reply at the limit is plainly cut short
}

// asked returns all that is known of a call. A request for permission may give
// only its id, and leave the rest to earlier updates.
func (t *transcript) asked(c sdk.ToolCallUpdate) Request {
	title, _ := c.Title.Value()
	kind, _ := c.Kind.Value()
	input, _ := c.RawInput.Value()
	return t.merge(c.ToolCallId, Request{title, string(kind), input})
}

func (t *transcript) merge(id sdk.ToolCallId, news Request) Request {
	t.mu.Lock()
	defer t.mu.Unlock()
	i, known := t.index[id]
	if !known {
		if t.index == nil {
			t.index = map[sdk.ToolCallId]int{}
		}
		i, t.paused = len(t.calls), true
		t.index[id], t.calls = i, append(t.calls, Request{})
	}
	call := &t.calls[i]
	call.Title, call.Kind = cmp.Or(news.Title, call.Title), cmp.Or(news.Kind, call.Kind)
	if input := canonical(news.Input); input != nil {
		call.Input = input
	}
	return *call
}

// canonical sorts the keys, so that an approval matches the same call in another run.
func canonical(input json.RawMessage) json.RawMessage {
	decoder := json.NewDecoder(strings.NewReader(string(input)))
	decoder.UseNumber()
	var doc any
	if decoder.Decode(&doc) != nil || doc == nil {
		return nil
	}
	text, _ := wording.JSON(doc) // it came from JSON
	return text
}

func (t *transcript) reply(usage *sdk.Usage) Reply {
	t.mu.Lock()
	defer t.mu.Unlock()
	reply := Reply{Text: t.text.String(), Calls: slices.Clone(t.calls)}
	if usage != nil {
		reply.InputTokens, reply.OutputTokens = usage.InputTokens, usage.OutputTokens
	}
	return reply
}
