package durable_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/internal/base/durable"
)

func TestAReplacedFileKeepsItsPermissions(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o640))
	before, err := os.Stat(path)
	require.NoError(t, err)
	require.NoError(t, durable.WriteFile(path, []byte("new")))
	after, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, before.Mode(), after.Mode())
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "new", string(content))
}

func TestRecoverRemovesOnlyWhatWasStaged(t *testing.T) {
	dir := t.TempDir()
	staged, kept := filepath.Join(dir, durable.StagePrefix+"1"), filepath.Join(dir, ".kept")
	require.NoError(t, os.WriteFile(staged, nil, 0o600))
	require.NoError(t, os.WriteFile(kept, nil, 0o600))
	require.NoError(t, durable.Recover(dir))
	assert.NoFileExists(t, staged)
	assert.FileExists(t, kept)
}
