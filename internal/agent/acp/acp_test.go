package acp_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/internal/agent/acp"
	"github.com/myelin/myelin/internal/dev/acptest"
)

func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "agent":
		fmt.Println("Welcome to the agent")
		acptest.Main()
	case "broken":
		fmt.Fprintln(os.Stderr, "unknown flag --acp")
		os.Exit(2)
	}
	os.Exit(m.Run())
}

func turn(t *testing.T, prompt ...string) acp.Turn {
	t.Parallel()
	self, err := os.Executable()
	require.NoError(t, err)
	return acp.Turn{Command: []string{self, "agent"}, Workspace: t.TempDir(), Prompt: strings.Join(prompt, "\n")}
}

func TestTheReplyIsTheMessageWithoutTheThoughts(t *testing.T) {
	in := turn(t, "acp:echo 你好,", "acp:env GIVEN", "acp:env PATH", "acp:cwd")
	var pieces []string
	in.Environ, in.Stream = []string{"GIVEN=yes"}, func(piece string) { pieces = append(pieces, piece) }
	reply, err := acp.Run(t.Context(), in)
	require.NoError(t, err)
	require.Equal(t, acp.Reply{Text: "你好,yes" + in.Workspace, InputTokens: 11, OutputTokens: 7}, reply)
	require.Equal(t, []string{"你好,", "yes", in.Workspace}, pieces)
}

func TestABurstOfPiecesIsKeptWhole(t *testing.T) {
	reply, err := acp.Run(t.Context(), turn(t, "acp:flood 3000"))
	require.NoError(t, err)
	require.Equal(t, strings.Repeat("x", 3000), reply.Text)
}

func TestFilesAreServedOnlyInTheWorkspace(t *testing.T) {
	in, outside := turn(t), t.TempDir()
	secret := filepath.Join(outside, "secret")
	require.NoError(t, os.WriteFile(secret, []byte("private"), 0o600))
	require.NoError(t, os.Symlink(outside, filepath.Join(in.Workspace, "link")))
	var pieces []string
	in.Stream = func(piece string) { pieces = append(pieces, piece) }
	in.Prompt = strings.Join([]string{
		"acp:write notes/a.txt hello", "acp:read notes/a.txt",
		"acp:read " + secret, "acp:write " + secret + " changed", "acp:read link/secret", "acp:write link/secret changed",
		"acp:write link/new/file x", "acp:read notes", "acp:read absent", "acp:terminal",
	}, "\n")
	reply, err := acp.Run(t.Context(), in)
	require.NoError(t, err)
	require.Len(t, pieces, 10)
	require.Equal(t, []string{"written", "hello"}, pieces[:2])
	for _, piece := range pieces[2:] {
		require.Contains(t, piece, "error: ")
	}
	require.NotContains(t, reply.Text, "private")
	require.NoDirExists(t, filepath.Join(outside, "new"))
	content, err := os.ReadFile(secret)
	require.NoError(t, err)
	require.Equal(t, "private", string(content))
}

func TestPermissionIsGivenOnce(t *testing.T) {
	in := turn(t, "acp:ask ls", "acp:ask rm")
	var asked []acp.Request
	in.Permit = func(_ context.Context, r acp.Request) (bool, error) {
		asked = append(asked, r)
		return r.Title == "ls", nil
	}
	reply, err := acp.Run(t.Context(), in)
	require.NoError(t, err)
	require.Equal(t, "allowed\n\ndenied", reply.Text)
	require.Equal(t, []acp.Request{
		{Title: "ls", Kind: "execute", Input: json.RawMessage(`{"command":"ls"}`)},
		{Title: "rm", Kind: "execute", Input: json.RawMessage(`{"command":"rm"}`)},
	}, asked)
	require.Equal(t, asked, reply.Calls)

	in.Permit = nil
	reply, err = acp.Run(t.Context(), in)
	require.NoError(t, err)
	require.Equal(t, "denied\n\ndenied", reply.Text)
}

type parked struct{}

func (*parked) Error() string { return "it waits for a person" }

func TestPermitsErrorEndsTheTurn(t *testing.T) {
	in := turn(t, "acp:ask rm", "acp:write after x")
	in.Permit = func(context.Context, acp.Request) (bool, error) { return true, &parked{} }
	reply, err := acp.Run(t.Context(), in)
	require.ErrorAs(t, err, new(*parked))
	require.NotErrorIs(t, err, acp.ErrNotStarted)
	require.NotContains(t, reply.Text, "allowed")
	require.NoFileExists(t, filepath.Join(in.Workspace, "after"))
}

func TestAWaitForPermissionEndsWithTheContext(t *testing.T) {
	in := turn(t, "acp:ask rm")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	in.Permit = func(ctx context.Context, _ acp.Request) (bool, error) {
		cancel()
		<-ctx.Done()
		return false, ctx.Err()
	}
	_, err := acp.Run(ctx, in)
	require.ErrorIs(t, err, context.Canceled)
}

func TestAnAgentThatHangsIsToldAndThenKilled(t *testing.T) {
	in := turn(t, "acp:hang")
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	late := errors.New("out of time")
	in.Stream = func(string) { cancel(late) }
	reply, err := acp.Run(ctx, in)
	require.ErrorIs(t, err, late)
	require.FileExists(t, filepath.Join(in.Workspace, "cancelled"))
	pid, err := strconv.Atoi(reply.Text)
	require.NoError(t, err)
	if agent, err := os.FindProcess(pid); err == nil {
		require.Error(t, agent.Signal(syscall.Signal(0)))
	}
}

func TestAnEarlyStopIsSaid(t *testing.T) {
	in := turn(t)
	for reason, said := range map[string]string{"refusal": "refused", "max_tokens": "limit of tokens", "max_turn_requests": "limit of steps"} {
		in.Prompt = "acp:echo Half\nacp:stop " + reason
		reply, err := acp.Run(t.Context(), in)
		require.NoError(t, err)
		require.Regexp(t, `^Half\n\n\[.*`+said, reply.Text)
	}
}

func TestACrashKeepsWhatWasSaid(t *testing.T) {
	reply, err := acp.Run(t.Context(), turn(t, "acp:echo Half", "acp:crash out of memory"))
	require.ErrorContains(t, err, "it ended before it answered (exit status 3)")
	require.ErrorContains(t, err, "out of memory")
	require.NotErrorIs(t, err, acp.ErrNotStarted)
	require.Equal(t, "Half", reply.Text)
}

func TestAnAgentThatCannotStart(t *testing.T) {
	in := turn(t, "hello")
	for cause, command := range map[string][]string{
		"unknown flag --acp": {in.Command[0], "broken"},
		"install it":         {"myelin-no-such-agent"},
		"no shell splits":    {"myelin-no-such-agent --acp"},
		"command is empty":   nil,
	} {
		in.Command = command
		_, err := acp.Run(t.Context(), in)
		require.ErrorIs(t, err, acp.ErrNotStarted)
		require.ErrorContains(t, err, cause)
	}
}
