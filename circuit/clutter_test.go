package circuit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/myelin/myelin/circuit"
)

const syncConflict = "a.sync-conflict-20260101-101010-ABCDEFG.md"

func TestClutterIsLeftOutAndPeoplesFilesAreNot(t *testing.T) {
	t.Parallel()
	conflicts := []string{
		syncConflict, "a (Ann's conflicted copy 2026-01-01).md", "a (conflicted copy 2026-01-01 101010).md", "a (Case Conflict).md",
		"a (In Konflikt stehende Kopie von Ann 2026-01-01).md", "a_conflict-20260101-101010.md", "a.md (SFConflict ann@example.com 2026-01-01-10-10-10)",
		"a_Ann-PC_Jan-03-0901-2026_CaseConflict_1.md", "a.Conflict.md", "a-DESKTOP-AB12CD3.md", "a (conflicted).md",
	}
	clutter := append([]string{
		"@eaDir/a.md/SYNOINDEX_MEDIA_INFO", "deep/@eaDir/b.md", "#recycle/b.md", "@Recycle/b.md", "@Recently-Snapshot/x/b.md", "$RECYCLE.BIN/b.md",
		"System Volume Information/b", "Thumbs.db", "Desktop.ini", "__MACOSX/b.md", "lost+found/b", "b.md.!sync", "b.md.rsls",
	}, conflicts...)
	ordinary := []string{
		"a.md", "conflict.md", "Border.Conflict.md", "notes (conflict resolution).md", "my conflicted copy.md", "feelings (conflicted).md",
		"stock-LAPTOP-AB12CD34.md", "@home/b.md", "#ideas/b.md", "recycle/b.md", "Icon", "thumbs.md", "a (1).md", "a - Copy.md",
	}
	runningAndStopped(t, "", `{id: n, watch: ["in/**"]}`, func(r *rig, meanwhile func(func())) {
		r.run()
		var want []string
		meanwhile(func() {
			for _, name := range ordinary {
				r.save("../vault/"+name, "x")
				want = append(want, "in/"+name+"=x")
			}
			for _, name := range clutter {
				r.save("../vault/"+name, "x")
			}
		})
		r.idle()
		r.drop("../vault/"+syncConflict, "edited")
		r.restart()
		assert.ElementsMatch(r.t, want, r.got("n"))
		assert.Len(r.t, r.glob("notices/kernel/*"), len(conflicts))
		assert.Equal(r.t, len(conflicts), r.logged("conflict copy of in/a.md,"))
		assert.EqualValues(r.t, len(ordinary), r.carry(circuit.Operation{Kind: circuit.Feed, Node: "n"}))
	})
}

func TestAConflictCopyThatIsRenamedIsTaken(t *testing.T) {
	r := newRig(t, oneNode)
	r.write("in/"+syncConflict, "mine")
	r.run()
	assert.Contains(t, r.only("notices/kernel/*"), "in/"+syncConflict)
	r.rename("in/"+syncConflict, "in/b.md")
	r.idle()
	assert.Equal(t, []string{"in/b.md=mine"}, r.got("n"))
}

// An event records such a name, as a scan of the last release did.
func TestClutterWithAHistoryKeepsItsOutputsUntilItIsDeleted(t *testing.T) {
	r := newRig(t, `{id: n, watch: ["in/**"], emit: ["out/**/*"], mirror: true}`, `{id: next, watch: ["out/**"]}`)
	r.run()
	names := []string{syncConflict, "@eaDir/b.md"}
	for _, name := range names {
		r.put("in/"+name, "old")
	}
	r.idle()
	r.restart()
	for _, name := range names {
		r.drop("in/"+name, "edited")
		assert.Equal(t, "old", r.file("out/"+name))
	}
	assert.Len(t, r.got("next"), 2, "a node may write such a name")
	assert.Len(t, r.glob("notices/kernel/*"), 1, "and that is no conflict")
	for _, name := range names {
		r.remove("in/" + name)
		r.idle()
		assert.NoFileExists(t, r.abs("out/"+name))
	}
}
