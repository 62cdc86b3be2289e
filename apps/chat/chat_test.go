package chat_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/apps"
	"github.com/myelin/myelin/apps/chat"
	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/circuit"
)

// send builds the app anew each time, as a restart would.
func send(t *testing.T, dir string, c tool.Call, args map[string]string) error {
	app, err := chat.Type.Build(nil, apps.Env{Dir: dir, Clock: circuit.SystemClock{}})
	require.NoError(t, err)
	c.Args, err = json.Marshal(args)
	require.NoError(t, err)
	command := app.Commands()[0]
	require.True(t, command.Spec().Idempotent)
	_, err = command.Call(t.Context(), c)
	return err
}

func say(t *testing.T, dir, key, text string) {
	require.NoError(t, send(t, dir, tool.Call{Key: key}, map[string]string{"text": text}))
}

func follow(t *testing.T, dir string, offset int64) (lines []string, next int64) {
	replies, next, err := chat.Replies(dir, offset)
	require.NoError(t, err)
	for _, r := range replies {
		lines = append(lines, r.SessionID+": "+r.Text)
	}
	return lines, next
}

func TestReceived(t *testing.T) {
	event := chat.Received("", "a <b>\nc")
	assert.Equal(t, "message.received", event.Type)
	assert.Equal(t, "chat", event.Source)
	assert.Equal(t, chat.DefaultSession, event.SessionID)
	assert.Equal(t, "a <b> c", event.Summary)
	assert.Equal(t, `{"text":"a <b>\nc"}`, string(event.Payload))
	assert.Len(t, []rune(chat.Received("", strings.Repeat("好", 500)).Summary), 200)
}

func TestAReplyFindsItsSession(t *testing.T) {
	dir := t.TempDir()
	say(t, dir, "1", "a")
	require.NoError(t, send(t, dir, tool.Call{Key: "2", SessionID: "ada"}, map[string]string{"text": "b"}))
	require.NoError(t, send(t, dir, tool.Call{Key: "3", SessionID: "ada"}, map[string]string{"text": "c", "session_id": "bob"}))
	lines, _ := follow(t, dir, 0)
	assert.Equal(t, []string{"me: a", "ada: b", "bob: c"}, lines)
}

func TestEmptyTextFails(t *testing.T) {
	for _, args := range []map[string]string{{}, {"text": ""}, {"text": " \n"}} {
		require.ErrorAs(t, send(t, t.TempDir(), tool.Call{Key: "k"}, args), new(*tool.Failure))
	}
}

func TestAKeyIsSaidOnce(t *testing.T) {
	dir := t.TempDir()
	for key, text := range map[string]string{"1": `{"key":"2",`, "2": "short", "3": strings.Repeat("long ", 100_000)} {
		say(t, dir, key, text)
		say(t, dir, key, text)
	}
	lines, _ := follow(t, dir, 0)
	assert.Len(t, lines, 3)
}

func TestATornLineIsMendedAndNeverShown(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "replies.jsonl")
	say(t, dir, "1", "first")
	say(t, dir, "2", "second")
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.NoError(t, os.Truncate(path, info.Size()-5))

	lines, next := follow(t, dir, 0)
	assert.Equal(t, []string{"me: first"}, lines)
	end, err := chat.End(dir)
	require.NoError(t, err)
	assert.Equal(t, next, end)

	say(t, dir, "2", "second")
	lines, _ = follow(t, dir, next)
	assert.Equal(t, []string{"me: second"}, lines)
}

func TestFollowingSurvivesAMissingOrReplacedFile(t *testing.T) {
	dir := t.TempDir()
	end, err := chat.End(dir)
	require.NoError(t, err)
	lines, next := follow(t, dir, end)
	assert.Empty(t, lines)

	say(t, dir, "1", "a long first reply")
	_, next = follow(t, dir, next)
	require.NoError(t, os.Remove(filepath.Join(dir, "replies.jsonl")))
	say(t, dir, "2", "again")
	lines, _ = follow(t, dir, next)
	assert.Equal(t, []string{"me: again"}, lines)
}
