// Package acptest is a scripted outside agent, for tests. It must not know the client.
//
// It obeys each line of its prompt that holds "acp:" and then an order, in turn:
//
//	acp:echo TEXT        says TEXT
//	acp:prompt           says the whole prompt
//	acp:cwd              says the session's folder
//	acp:env NAME         says a variable's value
//	acp:write PATH TEXT  writes a file through the client; says "written" or the error
//	acp:read PATH        reads one; says its text or the error
//	acp:ask TITLE        asks permission; says "allowed", "denied" or "cancelled"
//	acp:terminal         asks for a terminal; says the error
//	acp:flood N          says "x" N times
//	acp:stop REASON      ends the turn with that stop reason
//	acp:crash TEXT       prints TEXT to stderr, and exits
//	acp:hang             says its process id, and never answers or ends
//
// With no order it says the prompt's last line. History counts, if the prompt holds it.
package acptest

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/coder/acp-go-sdk"
)

// Main serves on stdin and stdout, and exits when stdin ends.
func Main() {
	a := &agent{ready: make(chan struct{})}
	a.conn = sdk.NewAgentSideConnection(a, os.Stdout, os.Stdin)
	a.conn.SetLogger(slog.New(slog.DiscardHandler))
	close(a.ready)
	<-a.conn.Done()
	if a.hung.Load() {
		time.Sleep(10 * time.Minute)
	}
	os.Exit(0)
}

type agent struct {
	sdk.Agent // the methods that no test calls
	conn      *sdk.AgentSideConnection
	ready     chan struct{}
	cwd       string
	hung      atomic.Bool
}

const session = "session"

func (a *agent) Initialize(context.Context, sdk.InitializeRequest) (sdk.InitializeResponse, error) { //nolint:misspell // the SDK names it
	<-a.ready
	return sdk.InitializeResponse{ProtocolVersion: sdk.ProtocolVersionNumber}, nil
}

func (a *agent) NewSession(_ context.Context, r sdk.NewSessionRequest) (sdk.NewSessionResponse, error) {
	a.cwd = r.Cwd
	return sdk.NewSessionResponse{SessionId: session}, nil
}

// Cancel leaves the file "cancelled" in the folder of an agent that hangs.
func (a *agent) Cancel(context.Context, sdk.CancelNotification) error {
	if !a.hung.Load() {
		return nil
	}
	return os.WriteFile("cancelled", nil, 0o600)
}

func (a *agent) Prompt(ctx context.Context, r sdk.PromptRequest) (sdk.PromptResponse, error) {
	prompt := r.Prompt[0].Text.Text
	response := sdk.PromptResponse{StopReason: sdk.StopReasonEndTurn, Usage: &sdk.Usage{InputTokens: 11, OutputTokens: 7, TotalTokens: 18}}
	a.send(ctx, sdk.UpdateAgentThoughtText("thinking"))
	lines := strings.Split(strings.TrimSpace(prompt), "\n")
	if !strings.Contains(prompt, "acp:") {
		a.send(ctx, sdk.UpdateAgentMessageText(lines[len(lines)-1]))
	}
	for _, line := range lines {
		_, order, found := strings.Cut(line, "acp:")
		if verb, rest, _ := strings.Cut(strings.TrimSpace(order), " "); verb == "stop" {
			response.StopReason = sdk.StopReason(rest)
		} else if found {
			a.send(ctx, sdk.UpdateAgentMessageText(a.obey(ctx, verb, rest, prompt)))
		}
	}
	return response, nil
}

func (a *agent) send(ctx context.Context, update sdk.SessionUpdate) {
	_ = a.conn.SessionUpdate(ctx, sdk.SessionNotification{SessionId: session, Update: update}) // the client may have left
}

func (a *agent) obey(ctx context.Context, verb, rest, prompt string) string {
	switch verb {
	case "echo":
		return rest
	case "prompt":
		return prompt
	case "cwd":
		return a.cwd
	case "env":
		return os.Getenv(rest)
	case "write":
		path, text, _ := strings.Cut(rest, " ")
		_, err := a.conn.WriteTextFile(ctx, sdk.WriteTextFileRequest{SessionId: session, Path: a.absolute(path), Content: text})
		return outcome("written", err)
	case "read":
		file, err := a.conn.ReadTextFile(ctx, sdk.ReadTextFileRequest{SessionId: session, Path: a.absolute(rest)})
		return outcome(file.Content, err)
	case "ask":
		return a.ask(ctx, rest)
	case "terminal":
		_, err := a.conn.CreateTerminal(ctx, sdk.CreateTerminalRequest{SessionId: session, Command: "true"})
		return outcome("opened", err)
	case "flood":
		n, _ := strconv.Atoi(rest)
		for range n {
			a.send(ctx, sdk.UpdateAgentMessageText("x"))
		}
		return ""
	case "crash":
		fmt.Fprintln(os.Stderr, rest)
		os.Exit(3)
	case "hang":
		a.hung.Store(true)
		a.send(ctx, sdk.UpdateAgentMessageText(strconv.Itoa(os.Getpid())))
		time.Sleep(10 * time.Minute)
	}
	return "unknown order " + verb
}

// ask describes the call first, and then asks by its id alone, as real agents may.
func (a *agent) ask(ctx context.Context, title string) string {
	id := sdk.ToolCallId(rand.Text())
	a.send(ctx, sdk.StartToolCall(id, title, sdk.WithStartKind(sdk.ToolKindExecute), sdk.WithStartRawInput(map[string]string{"command": title})))
	answer, err := a.conn.RequestPermission(ctx, sdk.RequestPermissionRequest{
		SessionId: session, ToolCall: sdk.ToolCallUpdate{ToolCallId: id},
		Options: []sdk.PermissionOption{
			{OptionId: "always allowed", Name: "Always", Kind: sdk.PermissionOptionKindAllowAlways},
			{OptionId: "always denied", Name: "Never", Kind: sdk.PermissionOptionKindRejectAlways},
			{OptionId: "allowed", Name: "Yes", Kind: sdk.PermissionOptionKindAllowOnce},
			{OptionId: "denied", Name: "No", Kind: sdk.PermissionOptionKindRejectOnce},
		},
	})
	if err != nil || answer.Outcome.Selected == nil {
		return "cancelled"
	}
	return string(answer.Outcome.Selected.OptionId)
}

func (a *agent) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(a.cwd, path)
}

func outcome(text string, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	return text
}
