package nodes_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/nodes"
)

func takes[A any](name string) tool.Tool {
	return tool.New(name, "", func(context.Context, tool.Call, A) (any, error) { return nil, nil })
}

func TestOnlyACommandThatTakesAReplyIsAnsweredThrough(t *testing.T) {
	type reply struct {
		Text      string `json:"text"`
		SessionID string `json:"session_id,omitempty"`
	}
	type letter struct {
		reply
		To string `json:"to"`
	}
	tools := tool.Set{
		"sms.send": takes[reply]("sms.send"), "mail.send": takes[letter]("mail.send"),
		"sms.notify": takes[reply]("sms.notify"), "mail.notify": takes[letter]("mail.notify"),
	}
	assert.Equal(t, "sms.send", nodes.Conversation{Source: "sms"}.ReplyCommand(tools))
	assert.Equal(t, "chat.send", nodes.Conversation{Source: "mail"}.ReplyCommand(tools))
	assert.True(t, tools.Notifies("sms.notify"))
	assert.False(t, tools.Notifies("mail.notify"))
}

func TestWhichStoredResultsSaidSomething(t *testing.T) {
	for stored, want := range map[string]bool{
		`{"command": "chat.send", "kwargs": {"text": "hi"}, "status": "done"}`:                        true,
		`{"command": "telegram.send", "kwargs": {"text": "hi", "session_id": "1"}, "status": "done"}`: true,
		`{"command": "mail.send", "kwargs": {"text": "hi", "to": "boss"}, "status": "done"}`:          false,
		`{"command": "agent.send", "kwargs": {"text": "hi"}, "status": "done"}`:                       false,
		`{"command": "fax.send", "kwargs": {"text": "hi"}, "status": "done", "no_reply": true}`:       false,
	} {
		var r nodes.Result
		require.NoError(t, json.Unmarshal([]byte(stored), &r))
		_, said := r.Said()
		assert.Equal(t, want, said, stored)
	}
}
