package circuit_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// An open file stays displaced through any number of syncs, as any may through one.
func TestAPurgeDoesNotMakeADisplacedFileLookEdited(t *testing.T) {
	for _, restart := range []bool{false, true} {
		t.Run(fmt.Sprint("restart ", restart), func(t *testing.T) {
			r := newRig(t, oneNode)
			r.run()
			r.drop("in/a", "old")
			var open *os.File
			opened := make(chan struct{})
			r.before("Swap", "out/a", func() (err error) {
				defer close(opened)
				open, err = os.OpenFile(r.abs("out/a"), os.O_WRONLY, 0)
				return err
			})
			r.drop("in/a", "new")
			<-opened
			r.purge()
			if restart {
				r.restart()
			}
			require.NoError(t, open.Close())
			r.purge()
			r.idle()
			assert.Equal(t, "new", r.file("out/a"))
			assert.Equal(t, []string{"new"}, r.versions("out/a"))
			assert.Empty(t, r.glob(".myelin/*"))
		})
	}
}

func TestDisplacedFilesDoNotPileUpBehindASync(t *testing.T) {
	const files, most = 1200, 1024
	r := newRig(t, oneNode)
	r.run()
	resume := make(chan struct{})
	defer close(resume)
	r.disk.set(func(op, _ string) error {
		if op == "Sync" {
			<-resume
		}
		return nil
	})
	for _, content := range []string{"old", "new"} {
		saves := make(chan error, files)
		for i := range files {
			go func() { saves <- r.Save(t.Context(), fmt.Sprint("kept/", i), []byte(content)) }()
		}
		for range files {
			require.NoError(t, <-saves)
		}
		r.idle()
	}
	assert.Len(t, r.glob(".myelin/*"), most)
	assert.Equal(t, 2*files, r.rows("versions WHERE id > 0"), "none is taken for an edit")
}
