package circuit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/internal/store/folder"
)

const notesNode = `{id: n, watch: ["in/**/*.md"], emit: ["out/**/*.md"]}`

// asOnMacOS lets watches hold 100 descriptors, one for each file.
func (r *rig) asOnMacOS() {
	r.system = folder.ThisSystem()
	r.system.OpenFiles = 200
}

func (r *rig) fill(folder string, files int) {
	for i := range files {
		r.write(fmt.Sprintf("%s/%d.jpg", folder, i), "")
	}
}

func (r *rig) polled() string {
	var paths []string
	for _, p := range r.status().Polled {
		paths = append(paths, p.Path)
	}
	return strings.Join(paths, " ")
}

// watched asks the system whether this process has a watch on a folder.
func (r *rig) watched(folder string) bool {
	var stat syscall.Stat_t
	require.NoError(r.t, syscall.Stat(r.abs(folder), &stat))
	descriptors, err := filepath.Glob("/proc/self/fdinfo/*")
	require.NoError(r.t, err)
	for _, name := range descriptors {
		info, _ := os.ReadFile(name) // it may be closed by now
		if strings.Contains(string(info), fmt.Sprintf(" ino:%x ", stat.Ino)) {
			return true
		}
	}
	return false
}

func TestAMountWithMoreFilesThanDescriptorsIsPolledAndTheRestWatched(t *testing.T) {
	r := mountedRig(t, "", notesNode)
	r.mounts += ", small: small"
	r.asOnMacOS()
	r.fill("../small", 10)
	r.fill("../vault/a", 60)
	r.fill("../vault/b", 60)
	r.run()
	r.until("the others are watched", func() bool { return r.watched("") && r.watched("../small") })
	require.Equal(t, "in", r.polled())
	assert.Contains(t, r.status().Polled[0].Reason, "would hold 125 files open, and all watches together may hold 100")
	assert.False(t, r.watched("../vault") || r.watched("../vault/a") || r.watched("../vault/b"))

	r.write("../vault/new/x.md", "found")
	r.until("a scan finds it", func() bool { return r.file("out/new/x.md") == "found" })
	assert.Equal(t, 1, r.logged("too many files"))

	require.NoError(t, os.RemoveAll(r.abs("../vault/b")))
	require.NoError(t, os.RemoveAll(r.abs("../small")))
	r.until("it is watched again", func() bool { return r.polled() == "" && r.watched("../vault/a") })
}

func TestAFolderThatGrowsPastItsDescriptorsIsPolled(t *testing.T) {
	for folder, name := range map[string]string{"../vault": "in", "own": "."} {
		t.Run(name, func(t *testing.T) {
			r := mountedRig(t, "", `{id: n, watch: ["in/*.md", "own/*.md"], emit: ["out/*.md"]}`)
			r.asOnMacOS()
			r.fill(folder, 1)
			r.run()
			require.True(t, r.watched(folder))
			require.Empty(t, r.polled())
			for i := range 120 {
				r.write(fmt.Sprintf("%s/.hidden%d", folder, i), "") // these are held open too
			}
			r.until("it is given up", func() bool { return r.polled() == name && !r.watched(folder) })
			for _, note := range []string{"a.md", "b.md"} { // the first may be found by the scan that follows
				r.write(folder+"/"+note, "found")
				r.until("a scan finds it", func() bool { return r.file("out/"+note) == "found" })
			}
		})
	}
}

func TestAChangeThatAShareDoesNotReportIsFound(t *testing.T) {
	r := mountedRig(t, "", notesNode)
	r.system.Remote = func(folder string) string { return map[string]string{"nas": "nfs"}[filepath.Base(folder)] }
	r.write("../vault/nas/a.md", "first")
	require.NoError(t, os.Link(r.abs("../vault/nas/a.md"), r.abs("../elsewhere"))) // a write through it tells no watch
	r.run()
	require.Equal(t, "in", r.polled())
	assert.Contains(t, r.status().Polled[0].Reason, "(nfs)")
	require.NoError(t, os.WriteFile(r.abs("../elsewhere"), []byte("second"), 0o666))
	r.until("a scan finds it", func() bool { return r.file("out/nas/a.md") == "second" })

	r.mounts = ""
	r.nodes = []string{oneNode}
	r.reload()
	assert.Empty(t, r.polled())
}
