package program

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/topology"
)

func TestIdentityIsWhatTheProgramIsGiven(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	of := func(worker bool, path, key string, environ ...string) string {
		h, args, input := Host{Environ: environ}, []string{self}, topology.File{Path: path, Key: key}
		identity, err := h.Identity(args, input)
		if worker {
			identity, err = h.Worker(args).Identity(input)
		}
		require.NoError(t, err)
		return identity
	}
	usual := of(false, "in/a.txt", "a", "A=1", "B=2")
	assert.Equal(t, usual, of(false, "other/a.txt", "a", "B=0", "B=2", "A=1", "INVOCATION_ID=7"))
	assert.NotEqual(t, usual, of(false, "in/a.txt", "b", "A=1", "B=2"))
	assert.NotEqual(t, usual, of(false, "in/a.csv", "a", "A=1", "B=2"))
	assert.NotEqual(t, usual, of(false, "in/a.txt", "a", "A=1", "B=3"))
	assert.NotEqual(t, of(true, "in/a.txt", "a"), of(true, "other/a.txt", "a"))
}
