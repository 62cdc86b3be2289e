package e2e_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/apps/chat"
	"github.com/myelin/myelin/data"
	"github.com/myelin/myelin/internal/dev/modeltest"
)

// newAssistant makes a project from the assistant starter. Its model is down.
func newAssistant(t *testing.T) *project {
	t.Helper()
	p := newProject(t, "")
	require.NoError(t, os.Remove(filepath.Join(p.dir, "topology.yaml")))
	starter, err := fs.Sub(data.Starters(), "assistant")
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(p.dir, starter))
	p.setenv("APP_FRAME_INTERVAL", "0.05")
	return p
}

// rewire replaces a piece of the topology.
func (p *project) rewire(old, with string) {
	p.t.Helper()
	file := filepath.Join(p.dir, "topology.yaml")
	text, err := os.ReadFile(file)
	require.NoError(p.t, err)
	require.Contains(p.t, string(text), old)
	require.NoError(p.t, os.WriteFile(file, bytes.Replace(text, []byte(old), []byte(with), 1), 0o600))
}

// appFile returns a file under data/apps/, or nothing if it is not there.
func (p *project) appFile(name string) string {
	content, _ := os.ReadFile(filepath.Join(p.dir, "data", "apps", filepath.FromSlash(name)))
	return string(content)
}

// said returns the chat's replies so far, each as "SESSION: TEXT".
func (p *project) said() (replies []string) {
	for line := range strings.Lines(p.appFile("chat/replies.jsonl")) {
		var reply chat.Reply
		if json.Unmarshal([]byte(line), &reply) == nil { // the last may be half written
			replies = append(replies, reply.SessionID+": "+reply.Text)
		}
	}
	return replies
}

func (p *project) awaitSaid(reply string) {
	p.t.Helper()
	p.eventually("the chat has "+reply, func() bool { return slices.Contains(p.said(), reply) })
}

// finish runs the circuit until it has nothing to do.
func (p *project) finish() {
	p.t.Helper()
	p.run("run", "--until-idle")
}

// files lists the visible files under one of the circuit's folders.
func (p *project) files(folder string) (names []string) {
	_ = fs.WalkDir(os.DirFS(p.path(".")), folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.Contains("/"+name, "/.") { // a missing folder has none
			names = append(names, name)
		}
		return nil
	})
	return names
}

// The roles in which an assistant asks its model, known by a field of their schemas.
const (
	asPlanner  = "priority"
	asExpander = "actions"
	asMuse     = "act"
)

func roleOf(call modeltest.Call) string {
	var schema struct{ Properties map[string]any }
	_ = json.Unmarshal(call.Schema, &schema) // with no schema it has no fields
	for _, role := range []string{asMuse, asExpander} {
		if schema.Properties[role] != nil {
			return role
		}
	}
	return asPlanner
}

func callsAs(role string, server *modeltest.Server) []modeltest.Call {
	return slices.DeleteFunc(server.Calls(), func(call modeltest.Call) bool { return roleOf(call) != role })
}

// present returns what a request says of the present turn, without the earlier ones.
func present(call modeltest.Call) string {
	_, now, _ := strings.Cut(call.Text(), "\nNow:\n")
	return now
}

// A mind scripts a model by role. By default it plans at priority 50, says
// "ok", and thinks of nothing.
type mind struct{ plan, expand, muse func(modeltest.Call) string }

func (m mind) answer(call modeltest.Call) string {
	script, otherwise := m.plan, planAt(50)
	switch roleOf(call) {
	case asExpander:
		script, otherwise = m.expand, actions(say("ok"))
	case asMuse:
		script, otherwise = m.muse, `{"reasoning": "all is well", "act": false, "goal": "nothing", "priority": 0}`
	}
	if script == nil {
		return otherwise
	}
	return script(call)
}

func always(answer string) func(modeltest.Call) string {
	return func(modeltest.Call) string { return answer }
}

func planAt(priority int) string {
	return fmt.Sprintf(`{"reasoning": "it was asked for", "goal": "see to it", "priority": %d}`, priority)
}

func actions(each ...string) string { return `{"actions": [` + strings.Join(each, ",") + `]}` }

func do(command, kwargs string) string {
	return fmt.Sprintf(`{"command": %q, "kwargs": %s}`, command, kwargs)
}

func say(text string) string { return do("chat.send", fmt.Sprintf(`{"text": %q}`, text)) }

// offered returns the commands that an expander's schema allows.
func offered(call modeltest.Call) (commands []string) {
	var schema struct {
		Properties struct {
			Actions struct {
				Items struct {
					AnyOf []struct {
						Properties struct{ Command struct{ Enum []string } }
					}
				}
			}
		}
	}
	_ = json.Unmarshal(call.Schema, &schema) // a schema of another shape offers none
	for _, choice := range schema.Properties.Actions.Items.AnyOf {
		commands = append(commands, choice.Properties.Command.Enum...)
	}
	return commands
}
