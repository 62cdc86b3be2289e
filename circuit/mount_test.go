package circuit_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/circuit"
)

// mountedRig has the project's folder vault as its mount in.
func mountedRig(t *testing.T, options string, nodes ...string) *rig {
	r := newRig(t, nodes...)
	r.mounts = "in: {path: vault, " + options + "}"
	require.NoError(t, os.Mkdir(r.abs("../vault"), 0o777))
	return r
}

// listing names all that is in the vault, hidden or not, with its time of change.
func (r *rig) listing() (entries []string) {
	require.NoError(r.t, filepath.WalkDir(r.abs("../vault"), func(name string, _ fs.DirEntry, _ error) error {
		info, err := os.Lstat(name)
		if err == nil {
			entries = append(entries, fmt.Sprint(name, info.ModTime()))
		}
		return err
	}))
	return entries
}

func TestAMountIsFollowedAndItsOtherFilesAreNotCopied(t *testing.T) {
	r := mountedRig(t, "", `{id: n, watch: ["in/**/*.md"], emit: ["out/**/*.md"]}`)
	r.write("../vault/deep/a.md", "first")
	r.write("../vault/photo.jpg", "large")
	r.run()
	r.write("../vault/film.mp4", "larger")
	r.write("../vault/deep/a.md", "second")
	r.until("the edit is heard of", func() bool { return r.file("out/deep/a.md") == "second" })
	before := r.listing()
	r.restart()
	assert.Equal(t, []string{"in/deep/a.md=first", "in/deep/a.md=second"}, r.got("n"))
	assert.Empty(t, r.versions("in/photo.jpg"))
	assert.Empty(t, r.versions("in/film.mp4"))
	assert.NoDirExists(t, r.abs("in"))
	assert.Equal(t, before, r.listing())
}

func TestAReadOnlyMountRefusesEveryWrite(t *testing.T) {
	r := mountedRig(t, "", oneNode, `{id: back, watch: ["go/*"], emit: ["{{.text}}/*"]}`)
	r.write("../vault/a", "one")
	r.run()
	r.drop("../vault/a", "two")
	before := r.listing()
	r.drop("go/b", "in")
	r.put("in/c", "event")
	r.idle()
	assert.Contains(t, r.only("errors/back/*"), "read-only mount")
	assert.Contains(t, r.only("errors/kernel/*"), "read-only mount")
	assert.ErrorContains(t, r.Apply(t.Context(), circuit.Operation{Kind: circuit.Rollback, Path: "in/a", Version: 1}), "read-only mount")
	r.restart()
	assert.Equal(t, before, r.listing())
}

func TestAWritableMountIsWrittenAndMirrored(t *testing.T) {
	r := newRig(t, `{id: n, watch: ["in/*"], emit: ["out/deep/*"], mirror: true}`)
	r.mounts = "out: {path: vault, writable: true}"
	r.write("../vault/theirs", "kept")
	r.run()
	r.drop("in/a", "one")
	r.drop("in/a", "two")
	assert.Equal(t, "two", r.file("../vault/deep/a"))
	assert.NoDirExists(t, r.abs("out"))
	r.remove("in/a")
	r.idle()
	assert.NoFileExists(t, r.abs("../vault/deep/a"))
	assert.Equal(t, "kept", r.file("../vault/theirs"))
}

func TestAMountAddedLaterStartsFromNowUntilItIsFed(t *testing.T) {
	for _, watch := range []string{"in/*.md", "*/*.md"} {
		for _, live := range []bool{true, false} {
			t.Run(fmt.Sprint(watch, live), func(t *testing.T) {
				r := newRig(t, `{id: n, watch: ["`+watch+`"]}`)
				r.run()
				for _, name := range []string{"a.md", "b.md", "c.txt"} {
					r.write("../vault/"+name, "old")
				}
				if r.mounts = "in: vault"; live {
					r.reload()
				} else {
					r.restart()
				}
				r.drop("../vault/new.md", "new")
				r.restart()
				assert.Equal(t, []string{"in/new.md=new"}, r.got("n"))
				assert.Equal(t, 1, r.logged(`"older_files":2`))

				assert.EqualValues(t, 1, r.carry(circuit.Operation{Kind: circuit.Feed, Node: "n", Path: "in/b*"}))
				assert.Equal(t, []string{"in/new.md=new", "in/b.md=old"}, r.got("n"))
				assert.Empty(t, r.versions("in/a.md"))
				assert.EqualValues(t, 3, r.carry(circuit.Operation{Kind: circuit.Feed, Node: "n"}))
				assert.Len(t, r.got("n"), 5)
			})
		}
	}
}

const mirrorNode = `{id: n, watch: ["in/*"], emit: ["out/*"], mirror: true}`

func TestAMissingMountIsSuspendedAndResumes(t *testing.T) {
	r := mountedRig(t, "", mirrorNode)
	r.write("../vault/a", "1")
	r.write("../vault/b", "2")
	r.run()
	r.rename("../vault", "../away")
	r.until("it is suspended", func() bool { return len(r.status().Suspended) == 1 })
	r.restart()
	assert.Len(t, r.status().Suspended, 1)
	assert.Equal(t, []string{"out/a", "out/b"}, r.glob("out/*"))

	r.remove("../away/b")
	r.write("../away/c", "3")
	r.rename("../away", "../vault")
	r.until("it catches up", func() bool { return r.file("out/c") == "3" && r.file("out/b") == "" })
	r.write("../vault/d", "4")
	r.until("it is watched again", func() bool { return r.file("out/d") == "4" })
	assert.Equal(t, []string{"in/a=1", "in/b=2", "in/c=3", "in/d=4"}, r.got("n"))
	assert.Empty(t, r.status().Suspended)
}

func TestAMountThatIsRemovedDeletesNothingAndRepeatsNothingWhenItReturns(t *testing.T) {
	for _, live := range []bool{true, false} {
		for _, hides := range []bool{true, false} {
			t.Run(fmt.Sprint("live ", live, " hides a folder ", hides), func(t *testing.T) {
				r := mountedRig(t, "", mirrorNode)
				if hides {
					require.NoError(t, os.MkdirAll(r.abs("in"), 0o777))
				}
				r.write("../vault/a", "1")
				r.write("../vault/b", "2")
				r.run()
				r.remount("", live)
				assert.Equal(t, []string{"out/a", "out/b"}, r.glob("out/*"))
				assert.Equal(t, "1", r.file("../vault/a"))

				r.write("../vault/b", "changed")
				r.remount("in: vault", live)
				assert.Equal(t, []string{"in/a=1", "in/b=2", "in/b=changed"}, r.got("n"))
				r.remove("../vault/a")
				r.idle()
				assert.Equal(t, []string{"out/b"}, r.glob("out/*"))
			})
		}
	}
}

func TestPollFindsWhatNoNotificationTellsOf(t *testing.T) {
	r := mountedRig(t, "poll: 30ms", oneNode)
	r.write("../other/a", "one")
	require.NoError(t, os.Link(r.abs("../other/a"), r.abs("../vault/a")))
	r.run()
	r.write("../other/a", "through another name")
	r.until("it is found", func() bool { return r.file("out/a") == "through another name" })
}

// reads has node n try each line of its input as a path and as a pattern, and
// write all that it got.
func (r *rig) reads() {
	r.do["n"] = func(_ context.Context, in *activation) (updates, error) {
		var got []byte
		for name := range strings.SplitSeq(string(in.Content()), "\n") {
			f, _ := in.Read(name)
			files, _ := in.Files(name)
			for _, f := range append(files, f) {
				got = append(got, f.Content...)
			}
		}
		return in.ToEveryEmit(got), nil
	}
}

func TestAMountThatContainsTheProjectHidesTheCircuit(t *testing.T) {
	r := newRig(t, `{id: all, watch: ["top/**"], emit: ["copies/**/*"]}`, `{id: n, watch: ["ask/*"], emit: ["out/*"]}`)
	r.mounts = "top: ."
	r.reads()
	r.write("../note", "mine")
	r.run()
	for _, own := range []string{"../state", "../circuit"} {
		require.NoError(t, os.Chtimes(r.abs(own), epoch, epoch))
	}
	r.drop("ask/a", "top/note\ntop/circuit/copies/note\ntop/state/*")
	r.restart()
	assert.Equal(t, []string{"top/note=mine"}, r.got("all"))
	assert.Equal(t, "minemine", r.file("out/a"))
}

func TestNeitherAWatchNorAReadLeavesTheCircuitsFolders(t *testing.T) {
	r := mountedRig(t, "", `{id: all, watch: ["in/**"]}`, `{id: n, watch: ["ask/*"], emit: ["out/*"]}`)
	r.reads()
	r.write("../private/file", "secret")
	r.write("../vault/.hidden", "secret")
	r.write("ask/.keep", "")
	for _, folder := range []string{"../vault/", ""} {
		require.NoError(t, os.Symlink(r.abs("../private"), r.abs(folder+"folder")))
		require.NoError(t, os.Symlink(r.abs("../private/file"), r.abs(folder+"link")))
	}
	r.run()
	r.drop("../vault/real", "public")
	r.drop("ask/a", strings.Join([]string{
		"in/link", "in/folder/file", "in/folder/*", "in/../private/file", "in/.hidden", "in/.*", "link", "folder/file", "folder/**",
		"../private/file", "../private/*", r.abs("../private/file"), r.abs("../private/*"), "in/**",
	}, "\n"))
	assert.Equal(t, "public", r.file("out/a"))
	assert.Equal(t, []string{"in/real=public"}, r.got("all"))
}
