package circuit_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATouchOrTheSameTextWakesNobody(t *testing.T) {
	r := newRig(t, oneNode)
	r.run()
	r.drop("in/a", "text")
	require.NoError(t, os.Chtimes(r.abs("in/a"), epoch, epoch))
	r.idle()
	r.drop("in/a", "text")
	r.write("in/a", "text")
	r.idle()
	r.stop()
	r.save("in/a", "text")
	r.run()
	assert.Equal(t, []string{"in/a=text"}, r.got("n"))
}

func TestAFileThatWasDeletedIsNewAgain(t *testing.T) {
	r := newRig(t, oneNode)
	r.run()
	r.drop("in/a", "text")
	require.NoError(t, os.RemoveAll(r.abs("in")))
	r.idle()
	r.drop("in/a", "text")
	assert.Equal(t, []string{"in/a=text", "in/a=text"}, r.got("n"))

	require.NoError(t, os.Remove(r.abs("out/a")))
	r.idle()
	r.restart()
	assert.NoFileExists(t, r.abs("out/a"), "a deleted output stays deleted")
}

func TestFilesThatCameWhileStoppedComeOldestFirst(t *testing.T) {
	r := newRig(t, oneNode)
	r.run()
	r.stop()
	var want []string
	for i, path := range []string{"in/z", "in/b.json", "in/y", "in/a.json"} {
		r.save(path, "{}")
		at := time.Now().Add(time.Duration(i-10) * time.Hour)
		require.NoError(t, os.Chtimes(r.abs(path), at, at))
		want = append(want, path+"={}")
	}
	r.run()
	assert.Equal(t, want, r.got("n"))
}

func TestWholeJSONIsTakenAtOnceAndHalfIsNot(t *testing.T) {
	r := newRig(t, oneNode)
	r.limits = "settle: 1h"
	r.run()
	r.write("in/half.json", `{"a":`)
	r.write("in/text", "unsettled")
	r.write("in/whole.json", "[]")
	r.until("the whole file is taken", func() bool { return r.file("out/whole.json") != "" })
	r.write("in/half.json", `{"a":1}`)
	r.until("the other is too", func() bool { return r.file("out/half.json") != "" })
	assert.Equal(t, []string{"in/whole.json=[]", `in/half.json={"a":1}`}, r.got("n"))
	assert.Zero(t, r.SetAside())
}

func TestBrokenJSONIsSetAsideOnceAndTakenWhenMended(t *testing.T) {
	r := newRig(t, oneNode)
	r.run()
	r.drop("in/a.json", "{\n  oops")
	r.drop("in/a.json", "{\n  oops")
	r.restart()
	assert.Contains(t, r.only("errors/kernel/*"), "line 2, column 3")
	assert.Equal(t, 1, r.logged("set aside"))
	r.drop("in/a.json", "{}")
	assert.Equal(t, []string{"in/a.json={}"}, r.got("n"))
}

func TestAFileOverMaxFileIsRefusedOnce(t *testing.T) {
	r := newRig(t, oneNode)
	r.limits += ", max_file: 1KB"
	r.run()
	r.drop("in/a", fmt.Sprintf("%2000s", ""))
	r.restart()
	assert.Contains(t, r.only("errors/kernel/*"), "limits.max_file")
	assert.Equal(t, 1, r.logged("set aside"))
	r.drop("in/a", "small")
	assert.Equal(t, []string{"in/a=small"}, r.got("n"))
}

func TestANewOrMovedFolderIsScanned(t *testing.T) {
	r := newRig(t, `{id: n, watch: ["in/**"]}`)
	r.run()
	r.save(".away/deep/a", "1")
	require.NoError(t, os.Rename(r.abs(".away"), r.abs("in")))
	r.until("the file in it is found", func() bool { return len(r.got("n")) == 1 })
	r.save("in/deep/b", "2")
	r.until("the folder is watched", func() bool { return len(r.got("n")) == 2 })
}

func TestAnUnwatchedFileInTheInboxGetsOneWarning(t *testing.T) {
	r := newRig(t, `{id: n, watch: ["inbox/task_*", "else/*"]}`)
	r.run()
	r.drop("inbox/tsak_1", "1")
	r.drop("inbox/tsak_1", "2")
	r.restart()
	assert.Equal(t, 1, r.logged(`"nearest_pattern":"inbox/task_*"`))
}

func TestAFileThatWasTooLargeIsTakenWhenTheLimitIsRaised(t *testing.T) {
	r := newRig(t, oneNode)
	usual := r.limits
	r.limits += ", max_file: 1KB"
	r.run()
	r.drop("in/a", fmt.Sprintf("%2000s", ""))
	r.limits = usual
	r.restart()
	assert.Len(t, r.file("out/a"), 2000)
}

func TestWhyShowsThatTheKernelRefusedAFile(t *testing.T) {
	r := newRig(t, oneNode)
	r.run()
	r.drop("in/a.json", "{")
	e, err := r.Why("in/a.json")
	require.NoError(t, err)
	require.Len(t, e.Effects, 1)
	assert.Equal(t, "errors/kernel/error_in__a.json", e.Effects[0].Path)
	assert.Contains(t, e.Effects[0].Reason, "not valid JSON")
}
