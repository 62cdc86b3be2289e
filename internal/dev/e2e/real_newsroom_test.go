//go:build model

package e2e_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRealNewsroomPublishesWrittenStories(t *testing.T) {
	host := os.Getenv("OLLAMA_HOST")
	require.NotEmpty(t, host, "OLLAMA_HOST is not set; run `make test-model`")
	p := newsroom(t)
	p.setenv("OLLAMA_HOST", host)
	p.setenv("MYELIN_MODEL", os.Getenv("MYELIN_MODEL"))
	p.setDesk("max_topics", 3)

	run := p.spawn("run", "--until-idle")
	select {
	case <-run.exited:
	case <-time.After(5 * patience):
	}
	require.Zero(t, run.wait(), run.stderr.tail())
	t.Logf("by %s:\n%s", os.Getenv("MYELIN_MODEL"), p.read("paper/latest.txt"))

	// Which of a small model's stories pass review is not under test.
	paper := p.latest(1)
	assert.Positive(t, paper.count("Written by a model"))
	assert.Positive(t, p.node("facts").Tokens)
}
