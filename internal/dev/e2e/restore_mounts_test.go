package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARestoreRepeatsNothingForAMountThatTheOriginalWentOnWith(t *testing.T) {
	t.Parallel()
	scans := t.TempDir()
	scan := func(name string) { require.NoError(t, os.WriteFile(filepath.Join(scans, name), []byte(name), 0o600)) }
	p := newProject(t, fmt.Sprintf("mounts: {in: %q}\n%s", scans, oneCopy))
	myelin := p.start()
	scan("before.txt")
	p.read("out/before.txt")
	running := p.backedUp()
	scan("after.txt")
	p.read("out/after.txt")
	myelin.stop()
	stopped := p.backedUp()

	restored := p.restored(running)
	run := restored.spawn("run", "--until-idle")
	assert.Zero(t, run.wait())
	assert.Contains(t, run.stderr.String(), "count as handled")
	assert.Equal(t, []string{"out/before.txt"}, restored.files("out"))
	restored.run("feed", "copy", "in/after.txt")
	restored.finish()
	assert.Equal(t, "after.txt", restored.read("out/after.txt"))

	scan("during the move.txt")
	moved := p.restored(stopped)
	moved.finish()
	assert.Len(t, moved.files("out"), 3)
}
