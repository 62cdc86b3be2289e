package circuit_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/circuit"
)

const deepMirror = `{id: n, watch: ["in/**/*.md"], emit: ["out/**/*.md"], mirror: true}`

// notes fills a folder with so many, and returns their paths.
func (r *rig) notes(folder string, n int) (paths []string) {
	for i := range n {
		paths = append(paths, fmt.Sprintf("%s/%d.md", folder, i))
		r.write(paths[i], fmt.Sprint("note ", i))
	}
	return paths
}

// unplug leaves an empty folder in the vault's place, and plug undoes that.
func (r *rig) unplug() {
	r.rename("../vault", "../disk")
	require.NoError(r.t, os.Mkdir(r.abs("../vault"), 0o777))
}

func (r *rig) plug() {
	require.NoError(r.t, os.Remove(r.abs("../vault")), "something was written to the bare mount point")
	r.rename("../disk", "../vault")
	r.until("it is in use again", func() bool { return len(r.status().Suspended) == 0 })
	r.idle()
}

func (r *rig) suspension() string {
	r.t.Helper()
	r.idle()
	suspended := r.status().Suspended
	require.Len(r.t, suspended, 1)
	return suspended[0].Reason
}

// runningAndStopped has whatever is passed to meanwhile happen either way.
func runningAndStopped(t *testing.T, options, node string, test func(r *rig, meanwhile func(func()))) {
	for _, stopped := range []bool{false, true} {
		t.Run(fmt.Sprint("stopped ", stopped), func(t *testing.T) {
			r := mountedRig(t, options, node)
			r.limits = "settle: 100ms" // within which a test's deletions all fall
			test(r, func(do func()) {
				if stopped {
					r.stop()
					defer r.start()
				}
				do()
			})
		})
	}
}

func TestAnEmptiedMountIsSuspendedUntilItsFilesReturn(t *testing.T) {
	t.Parallel()
	for _, files := range []int{1, 2, 30} {
		runningAndStopped(t, "", deepMirror, func(r *rig, meanwhile func(func())) {
			r.notes("../vault", files)
			r.run()
			meanwhile(r.unplug)
			why := r.suspension()
			assert.Contains(r.t, why, fmt.Sprintf("%d of its %d files", files, files))
			assert.Contains(r.t, why, "myelin confirm in")
			assert.Positive(r.t, r.logged("myelin confirm in"))
			r.restart()
			r.suspension()
			r.plug()
			assert.Len(r.t, r.glob("out/*"), files)
			assert.Len(r.t, r.got("n"), files)
		})
	}
}

func TestTheLossOfMostFilesWaitsForAPersonToConfirm(t *testing.T) {
	t.Parallel()
	runningAndStopped(t, "", deepMirror, func(r *rig, meanwhile func(func())) {
		r.notes("../vault/gone", 6)
		r.notes("../vault/kept", 4)
		for i := range 20 {
			r.write(fmt.Sprint("../vault/", i, ".jpg"), "no node uses it")
		}
		r.run()
		meanwhile(func() { r.remove("../vault/gone") })
		assert.Contains(r.t, r.suspension(), "6 of its 10 files")
		r.drop("../vault/new.md", "new")
		assert.Len(r.t, r.glob("out/gone/*"), 6)

		assert.EqualValues(r.t, 6, r.carry(circuit.Operation{Kind: circuit.Confirm, Path: "in"}))
		r.restart()
		assert.Empty(r.t, r.status().Suspended)
		assert.Empty(r.t, r.glob("out/gone/*"))
		assert.Len(r.t, r.glob("out/kept/*"), 4)
		assert.Equal(r.t, "new", r.file("out/new.md"))
		assert.Zero(r.t, r.carry(circuit.Operation{Kind: circuit.Confirm, Path: "in"}))
	})
}

func TestOrdinaryDeletionsAndMovesSuspendNoMount(t *testing.T) {
	t.Parallel()
	runningAndStopped(t, "", deepMirror, func(r *rig, meanwhile func(func())) {
		r.notes("../vault/a", 2)
		r.run()
		meanwhile(func() { r.rename("../vault/a", "../vault/b") })
		r.idle()
		assert.Equal(r.t, []string{"out/b/0.md", "out/b/1.md"}, r.glob("out/*/*"))
		for i, left := range []int{1, 0} {
			meanwhile(func() { r.remove(fmt.Sprintf("../vault/b/%d.md", i)) })
			r.idle()
			assert.Len(r.t, r.glob("out/*/*"), left)
		}
		assert.Zero(r.t, r.logged("suspended"))
	})
}

func TestFilesMovedToARecycleBinAreLost(t *testing.T) {
	r := mountedRig(t, "", deepMirror)
	r.notes("../vault/a", 3)
	r.run()
	r.rename("../vault/a", "../vault/#recycle")
	assert.Contains(t, r.suspension(), "3 of its 3 files")
}

func TestAMountWhosePathChangesToOtherFilesIsSuspended(t *testing.T) {
	r := mountedRig(t, "", deepMirror)
	r.notes("../vault/a", 3)
	r.notes("../other/b", 9)
	r.run()
	r.mounts = "in: other"
	r.reload()
	r.suspension()
	assert.Len(t, r.glob("out/*/*"), 3)

	r.notes("../copy/a", 3)
	r.mounts = "in: copy"
	r.reload()
	r.idle()
	assert.Empty(t, r.status().Suspended)
	assert.Len(t, r.got("n"), 3)
}

func TestFilesThatComeBackOneByOneAreNotDeletedHalfway(t *testing.T) {
	r := mountedRig(t, "", deepMirror)
	notes := r.notes("../vault", 4)
	r.run()
	r.unplug()
	r.suspension()
	r.notes("../vault", 3)
	assert.Contains(t, r.suspension(), "coming back")
	r.write(notes[3], "note 3")
	r.idle()
	assert.Empty(t, r.status().Suspended)
	assert.Len(t, r.got("n"), 4)
}

func TestWritesWaitForAnUnpluggedDisk(t *testing.T) {
	t.Parallel()
	runningAndStopped(t, "writable: true", `{id: n, watch: ["go/*"], emit: ["in/*"], mirror: true}`, func(r *rig, meanwhile func(func())) {
		r.write("go/a", "one")
		r.run()
		meanwhile(r.unplug)
		r.put("go/b", "two")
		r.drop("go/a", "three")
		r.suspension()
		assert.Len(r.t, r.status().Unwritten, 2)
		r.restart()
		r.plug()
		assert.Equal(r.t, "three two", r.file("../vault/a")+" "+r.file("../vault/b"))
	})
}

// A disk that is unmounted sends no notification, and nor does a link that is turned elsewhere.
func TestAWriteFindsOutThatItsDiskHasGone(t *testing.T) {
	r := mountedRig(t, "writable: true", `{id: n, watch: ["go/*"], emit: ["in/*"]}`)
	r.mounts = "in: {path: link/vault, writable: true}"
	require.NoError(t, os.Symlink(r.project, r.abs("../link")))
	require.NoError(t, os.MkdirAll(r.abs("../bare/vault"), 0o777))
	r.write("../vault/theirs", "no node uses it")
	r.run()
	r.remove("../link")
	require.NoError(t, os.Symlink(r.abs("../bare"), r.abs("../link")))
	r.put("go/a", "one")
	r.until("the write waits", func() bool { return len(r.status().Unwritten) == 1 })
	assert.NoFileExists(t, r.abs("../bare/vault/a"))
}

func TestATailedMountIsSuspendedOnlyWhileItIsEmpty(t *testing.T) {
	r := mountedRig(t, "tail: true", `{id: n, watch: ["in/*.log"]}`)
	r.notes("../vault/old", 5)
	r.add(appLog, "1\n")
	r.run()
	r.unplug()
	r.suspension()
	r.plug()
	r.remove("../vault/old")
	r.add(appLog, "2\n")
	assert.Equal(t, "1\n2\n", r.lines())
	assert.Empty(t, r.status().Suspended)
}

func TestAFolderThatAPersonEmptiesGoesOnWithItsNextFile(t *testing.T) {
	t.Parallel()
	for _, next := range []string{"../vault/next.md", "../vault/scans/0.md"} {
		runningAndStopped(t, "", `{id: n, watch: ["in/**/*.md"], emit: ["out/**/*.md"]}`, func(r *rig, meanwhile func(func())) {
			r.notes("../vault/scans", 3)
			r.run()
			meanwhile(func() { r.remove("../vault/scans") })
			r.suspension()
			meanwhile(func() { r.write(next, "next") })
			r.until("the next file is taken", func() bool { return len(r.got("n")) == 4 })
			r.idle()
			r.restart()
			r.idle()
			assert.Empty(r.t, r.status().Suspended)
			assert.Len(r.t, r.glob("out/scans/*"), 3)
		})
	}
}

func TestWritesGoOnToAFolderFromWhichTheyAreCollected(t *testing.T) {
	t.Parallel()
	runningAndStopped(t, "writable: true", `{id: n, watch: ["go/*"], emit: ["in/box/*"]}`, func(r *rig, meanwhile func(func())) {
		r.notes("go", 3)
		r.run()
		meanwhile(func() { r.remove("../vault/box") })
		r.idle()
		r.drop("go/next", "next")
		assert.Equal(r.t, "next", r.file("../vault/box/next"))
		assert.Zero(r.t, r.logged("suspended"))
	})
}

func TestAFileInABareMountPointEndsNoSuspension(t *testing.T) {
	r := mountedRig(t, "", `{id: n, watch: ["in/*.md"], emit: ["out/*.md"]}`)
	r.notes("../vault", 3)
	r.run()
	r.unplug()
	r.write("../vault/stray.md", "stray")
	r.restart()
	r.suspension()
	assert.Len(t, r.got("n"), 3)
}
