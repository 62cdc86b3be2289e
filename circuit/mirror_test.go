package circuit_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/myelin/myelin/circuit"
)

const secondMirror = `{id: next, watch: ["out/*"], emit: ["end/*"], mirror: true}`

func TestMirrorFollowsARenameAndADeletionDownAChain(t *testing.T) {
	r := newRig(t, mirrorNode, secondMirror, `{id: plain, watch: ["in/*"], emit: ["kept/*"]}`)
	r.run()
	r.drop("in/a", "text")
	r.rename("in/a", "in/b")
	r.idle()
	assert.Equal(t, []string{"kept/a"}, r.glob("*/a"))
	assert.Equal(t, "text", r.file("end/b"))
	r.stop()
	r.remove("in/b")
	r.run()
	assert.Equal(t, []string{"kept/b"}, r.glob("*/b"))
	assert.Equal(t, []string{"in/a=text", "in/b=text"}, r.got("n"), "the node itself never sees a deletion")
	assert.Contains(t, r.versions("end/b"), "text")
}

func oneFileAWord(_ context.Context, in *activation) (out updates, _ error) {
	for i, word := range strings.Fields(string(in.Content())) {
		out = append(out, circuit.Update{To: in.Node.Emit[0], Part: i + 1, Content: []byte(word)})
	}
	return out, nil
}

func TestMirrorClearsWhatANewVersionNoLongerMakes(t *testing.T) {
	r := newRig(t, `{id: n, watch: ["in/*"], emit: ["out/*"], mirror: true, when: "text != 'draft'"}`, secondMirror)
	r.do["n"] = oneFileAWord
	r.run()
	r.drop("in/a", "x y z")
	r.drop("in/a", "w")
	assert.Equal(t, []string{"end/a.1", "out/a.1"}, r.glob("*/a.*"))
	r.drop("in/a", "draft")
	assert.Empty(t, r.glob("*/a.*"))
}

func TestMirrorSparesWhatAPersonEdited(t *testing.T) {
	r := newRig(t, mirrorNode)
	r.run()
	r.drop("in/a", "text")
	r.drop("in/b", "text")
	r.drop("out/a", "edited earlier")
	r.remove("in/a")
	r.remove("in/b")
	r.write("out/b", "edited just now")
	r.idle()
	assert.Equal(t, "edited earlier", r.file("out/a"))
	assert.Equal(t, "edited just now", r.file("out/b"))
}

func TestMirrorWithQuietDropsTheRestingVersionToo(t *testing.T) {
	r := newRig(t, `{id: n, watch: ["in/*"], emit: ["out/*"], mirror: true, quiet: 1m}`)
	r.run()
	r.drop("in/a", "one")
	r.advance(time.Minute)
	r.drop("in/a", "two")
	r.rename("in/a", "in/b")
	r.idle()
	assert.Empty(t, r.glob("out/*"))
	r.advance(time.Minute)
	assert.Equal(t, []string{"out/b"}, r.glob("out/*"))
	assert.Equal(t, []string{"in/a=one", "in/b=two"}, r.got("n"))
}

func TestMirrorWaitsForWorkThatNeedsAnOutput(t *testing.T) {
	r := newRig(t, mirrorNode, `{id: next, watch: ["out/*"], emit: ["end/*"], mirror: true, quiet: 1m}`)
	r.run()
	r.drop("in/a", "text")
	r.remove("in/a")
	r.idle()
	assert.FileExists(t, r.abs("out/a"))
	r.advance(time.Minute)
	assert.Empty(t, r.glob("*/a"))
}

func TestMirrorClearsASurplusOutputOnceNoWorkNeedsIt(t *testing.T) {
	r := newRig(t, mirrorNode, `{id: next, watch: ["out/*"], emit: ["end/*"], mirror: true, quiet: 1m}`)
	r.do["n"] = oneFileAWord
	r.run()
	r.drop("in/a", "x y z")
	r.drop("in/a", "v")
	r.drop("in/a", "w u")
	assert.Equal(t, "u", r.file("out/a.2"), "new results do not wait")
	assert.FileExists(t, r.abs("out/a.3"))
	r.restart()
	r.advance(time.Minute)
	assert.Equal(t, []string{"end/a.1", "end/a.2", "out/a.1", "out/a.2"}, r.glob("*/a.*"))
	assert.Len(t, r.got("n"), 3)
	assert.EqualValues(t, 3, r.node("n").Done)
	assert.Zero(t, r.node("n").Pending)
}

func TestAFileThatReturnsIsNotHeldUpByItsDeletion(t *testing.T) {
	r := newRig(t, mirrorNode, `{id: next, watch: ["out/*"], quiet: 1m}`)
	r.run()
	r.drop("in/a", "one")
	r.remove("in/a")
	r.idle()
	r.drop("in/a", "two")
	assert.Equal(t, "two", r.file("out/a"))
}
