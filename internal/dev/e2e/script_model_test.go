package e2e_test

import (
	"fmt"
	"strconv"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/myelin/myelin/internal/dev/modeltest"
)

type modelKey struct{}

// A scriptedModel gives its answers in turn, and then repeats the last.
type scriptedModel struct {
	*modeltest.Server
	mu      sync.Mutex
	answers []string
}

func newScriptedModel(t *testing.T) *scriptedModel {
	m := new(scriptedModel)
	m.Server = modeltest.New(t, m.answer)
	m.Stop()
	return m
}

func (m *scriptedModel) answer(modeltest.Call) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	answer := m.answers[0]
	if len(m.answers) > 1 {
		m.answers = m.answers[1:]
	}
	return answer
}

// model ANSWER... brings the model up.
func scriptModel(ts *testscript.TestScript, answers []string) {
	m := ts.Value(modelKey{}).(*scriptedModel)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answers = answers
	m.Start()
}

// asked N requires that the model has had N calls, and prints the last.
func asked(ts *testscript.TestScript, args []string) {
	calls := ts.Value(modelKey{}).(*scriptedModel).Calls()
	if strconv.Itoa(len(calls)) != args[0] {
		ts.Fatalf("the model has had %d calls, not %s", len(calls), args[0])
	}
	if len(calls) > 0 {
		last := calls[len(calls)-1]
		_, err := fmt.Fprintf(ts.Stdout(), "%s\nformat: %s\n", last.Text(), last.Schema)
		ts.Check(err)
	}
}
