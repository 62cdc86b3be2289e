//go:build unix

package basic

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNothingLeavesTheWorkspace(t *testing.T) {
	r := newRig(t)
	r.write("mine", "public")
	outside := filepath.Join(filepath.Dir(r.dir), "outside")
	secret := filepath.Join(outside, "secret")
	require.NoError(t, os.Mkdir(outside, 0o700))
	require.NoError(t, os.WriteFile(secret, []byte("hidden"), 0o600))
	for name, target := range map[string]string{
		"file": secret, "relative": "../outside/secret", "dir": outside, "up": "..", "dangling": "../outside/new", "near": "mine",
	} {
		require.NoError(t, os.Symlink(target, filepath.Join(r.dir, name)))
	}

	for _, path := range []string{
		secret, "../outside/secret", "workspace/../../outside/secret", "a/../../outside", "..",
		"file", "relative", "dangling", "dir", "dir/secret", "dir/new/deep", "up/outside/secret",
	} {
		r.fails("workspace.read", args{"path": path}, "outside the workspace")
		r.fails("workspace.list", args{"path": path}, "outside the workspace")
		r.fails("workspace.search", args{"path": path, "query": "hidden"}, "outside the workspace")
		r.fails("workspace.write", args{"path": path, "content": "changed"}, path)
	}
	assert.Empty(t, result[matches](r, "workspace.search", args{"query": "hidden"}).Matches)
	assert.Len(t, result[listing](r, "workspace.list", nil).Files, 7)
	assert.Equal(t, "public", result[excerpt](r, "workspace.read", args{"path": "near"}).Text)

	content, err := os.ReadFile(secret)
	require.NoError(t, err)
	assert.Equal(t, "hidden", string(content))
	entries, err := os.ReadDir(outside)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestAPipeBlocksNothing(t *testing.T) {
	r := newRig(t)
	r.write("a", "x")
	require.NoError(t, syscall.Mkfifo(filepath.Join(r.dir, "pipe"), 0o600))
	r.fails("workspace.read", args{"path": "pipe"}, "not a plain file")
	r.fails("workspace.write", args{"path": "pipe", "content": "x"}, "not a plain file")
	r.fails("workspace.read", args{"path": "pipe/a"}, "not a directory")
	r.fails("workspace.write", args{"path": "pipe/a", "content": "x"}, "cannot write")
	assert.Len(t, result[matches](r, "workspace.search", args{"query": "x"}).Matches, 1)
	assert.Equal(t, []entry{{Path: "pipe", Kind: "special"}}, result[listing](r, "workspace.list", args{"path": "pipe"}).Files)
}

func TestAWriteKeepsPermissions(t *testing.T) {
	r := newRig(t)
	r.write("run.sh", "a")
	require.NoError(t, os.Chmod(filepath.Join(r.dir, "run.sh"), 0o750))
	r.write("run.sh", "b")
	info, err := os.Stat(filepath.Join(r.dir, "run.sh"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o750), info.Mode())
}
