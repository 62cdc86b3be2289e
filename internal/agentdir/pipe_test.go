//go:build unix

package agentdir_test

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPipesAreNotWaitedOn(t *testing.T) {
	root := folder(t, nil)
	for _, name := range []string{"soul.md", "skills", "memory", "workspace"} {
		require.NoError(t, syscall.Mkfifo(filepath.Join(root, "ada", name), 0o600))
	}
	a := reload(t, root)
	assert.Contains(t, warned(a), "soul.md is left out")
	assert.NotEmpty(t, a.Fingerprint())
}
