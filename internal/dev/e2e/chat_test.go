package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestChatOpensWithTheLastTwentyMissedReplies(t *testing.T) {
	t.Parallel()
	p := newProject(t, "nodes:\n  - {id: executor, type: executor}\n")
	var file, want strings.Builder
	for i := range 25 {
		fmt.Fprintf(&file, `{"key":"%d","session_id":"me","text":"reply %d"}`+"\n", i, i)
		if i >= 5 {
			fmt.Fprintf(&want, "reply %d\n", i)
		}
	}
	dir := filepath.Join(p.dir, "data", "apps", "chat")
	require.NoError(t, os.MkdirAll(dir, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "replies.jsonl"), []byte(file.String()), 0o600))

	require.Equal(t, want.String(), p.run("chat"))
	require.Empty(t, p.run("chat"))
}
