package bridge

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/circuit"
)

func TestBadEventsAreRefusedWhole(t *testing.T) {
	s := newSpool(t)
	for want, bad := range map[string]Event{
		`type is empty`:            {},
		`"a/b" holds a slash`:      {Type: "a/b"},
		`"a\\b" holds a slash`:     {Type: "t", ID: `a\b`},
		`"a..b" holds ".."`:        {Type: "t", ID: "a..b"},
		`holds a control`:          {Type: "a\nb"},
		`not UTF-8`:                {Type: "\xff"},
		`shorten it to 128`:        {Type: "t", ID: strings.Repeat("x", 129)},
		"`[1]` is not a JSON":      {Type: "t", Payload: json.RawMessage(`[1]`)},
		"`{` is not a JSON object": {Type: "t", Payload: json.RawMessage(`{`)},
	} {
		require.ErrorContains(t, s.Emit(Event{Type: "good"}, bad), want)
	}
	assert.True(t, s.Empty())
}

func TestIdentityIsSourceAndID(t *testing.T) {
	assert.Equal(t, Event{Source: "a", ID: "1", Type: "x"}.Identity(), Event{Source: "a", ID: "1", Type: "y"}.Identity())
	assert.NotEqual(t, Event{Source: "a b", ID: "c"}.Identity(), Event{Source: "a", ID: "b c"}.Identity())
}

func TestIDsRise(t *testing.T) {
	last := NewID()
	for range 10000 {
		id := NewID()
		require.Greater(t, id, last)
		last = id
	}
	assert.Len(t, last, 16)
}

func TestLabel(t *testing.T) {
	now := time.Date(2026, 12, 25, 16, 0, 0, 0, time.UTC)
	for content, want := range map[string]circuit.Label{
		`{}`:                                     {},
		`["session_id"]`:                         {},
		`{"session_id": `:                        {},
		`{"session_id": "", "expire_at": null}`:  {},
		`{"session_id": {}, "expire_at": true}`:  {},
		`{"payload": {"session_id": "me"}}`:      {},
		`{"session_id": "me"}`:                   {Thread: "chat/me"},
		"\ufeff" + `{"session_id": "me"}`:        {Thread: "chat/me"},
		`{"session_id": 12345678901234567890}`:   {Thread: "chat/12345678901234567890"},
		`{"session_id": "me", "source": 1}`:      {Thread: "chat/me"},
		`{"expire_at": "2026-12-25T15:59:59Z"}`:  {Expired: true},
		`{"expire_at": "2026-12-25T16:00:01Z"}`:  {},
		`{"expire_at": "2026-12-25 15:00:00.5"}`: {Expired: true},
		`{"expire_at": 1700000000}`:              {Expired: true},
		`{"expire_at": 1900000000}`:              {},
		`{"expire_at": "soon"}`:                  {},

		`{"session_id": "me", "source": "qq", "payload": "hi"}`:                   {Thread: "qq/me"},
		`{"session_id": "me", "source": "qq", "payload": {"channel": 7}}`:         {Thread: "qq/me"},
		`{"session_id": "me", "source": "alarm", "payload": {"channel": "chat"}}`: {Thread: "chat/me"},
	} {
		assert.Equal(t, want, Label("inbox/event_x.json", []byte(content), now), content)
	}
	content := []byte(`{"session_id": "me"}`)
	assert.Equal(t, "chat/me", Label("Mail/bob/a.JSON", content, now).Thread)
	assert.Zero(t, Label("plans/plan_1.json", content, now))
	assert.Zero(t, Label("inbox/a.txt", content, now))
}
