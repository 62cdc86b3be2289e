package basic

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (r rig) write(path, content string) {
	result[written](r, "workspace.write", args{"path": path, "content": content})
}

func TestTheFolderIsMadeOnTheFirstWrite(t *testing.T) {
	r := newRig(t)
	assert.Empty(t, result[listing](r, "workspace.list", nil).Files)
	assert.Empty(t, result[matches](r, "workspace.search", args{"query": "a"}).Matches)
	r.fails("workspace.read", args{"path": "a"}, "does not exist")
	assert.NoDirExists(t, r.dir)

	r.write("workspace/data/a.txt", "old")
	r.write("./data/a.txt", "newer")
	assert.Equal(t, "newer", result[excerpt](r, "workspace.read", args{"path": "workspace/data/a.txt"}).Text)
	assert.Equal(t, listing{Files: []entry{{Path: "data/"}, {Path: "data/a.txt", Bytes: 5}}}, result[listing](r, "workspace.list", args{"path": "workspace"}))
	r.fails("workspace.write", args{"path": "data", "content": ""}, "is a folder")
	r.fails("workspace.read", args{"path": "data"}, "is a folder")
}

func TestAFolderNamedWorkspaceCanBeReached(t *testing.T) {
	r := newRig(t)
	r.write("workspace/workspace/a", "inner")
	listed := result[listing](r, "workspace.list", nil).Files[1].Path
	assert.Equal(t, "inner", result[excerpt](r, "workspace.read", args{"path": listed}).Text)
}

func TestRead(t *testing.T) {
	r := newRig(t)
	r.write("a", "\ufeffone\r\ntwo\r\nthree")
	assert.Equal(t, excerpt{Path: "a", Text: "one\ntwo\n", Lines: 3}, result[excerpt](r, "workspace.read", args{"path": "a", "to": 2}))
	assert.Equal(t, "three", result[excerpt](r, "workspace.read", args{"path": "a", "from": 3, "to": 9}).Text)
	r.fails("workspace.read", args{"path": "a", "from": 4}, "lines 1 to 3")
	r.write("b", "a\x00b")
	r.fails("workspace.read", args{"path": "b"}, "not text")
	require.NoError(t, os.Truncate(filepath.Join(r.dir, "b"), maxFile+1))
	r.fails("workspace.read", args{"path": "b"}, "over 8 MiB")
}

func TestFollowingTheCutsReadsEverything(t *testing.T) {
	r := newRig(t)
	want := strings.Repeat("line\n", 2000) + strings.Repeat("长", 2*maxText+7) + "\nend"
	r.write("a", want)
	var got string
	for next := (args{"path": "a"}); len(got) < len(want); {
		part := result[excerpt](r, "workspace.read", next)
		require.NotEmpty(t, part.Text)
		require.LessOrEqual(t, len([]rune(part.Text)), maxText)
		got += part.Text
		var from, offset int
		_, _ = fmt.Sscanf(part.Cut, "for the rest, call again with from=%d offset=%d", &from, &offset)
		next["from"], next["offset"] = from, offset
	}
	assert.Equal(t, want, got)
}

func TestSearch(t *testing.T) {
	r := newRig(t)
	r.write("a", "no\r\nCafÉ (a.*b)\r\n")
	r.write("d/long", strings.Repeat("İ", 900)+"café"+strings.Repeat("y", 900))
	r.write("binary", "café\x00")
	found := result[matches](r, "workspace.search", args{"query": "CAFé"})
	require.Len(t, found.Matches, 2)
	assert.Equal(t, match{"a", 2, "CafÉ (a.*b)"}, found.Matches[0])
	assert.Contains(t, found.Matches[1].Text, "café")
	assert.Less(t, len(found.Matches[1].Text), 400)
	assert.Equal(t, 1, found.Skipped)
	assert.Len(t, result[matches](r, "workspace.search", args{"query": ".*"}).Matches, 1)
	assert.Len(t, result[matches](r, "workspace.search", args{"query": "caf", "path": "d/long"}).Matches, 1)
}

func TestLongListsComeInPages(t *testing.T) {
	r := newRig(t)
	require.NoError(t, os.Mkdir(r.dir, 0o700))
	for i := range 101 {
		require.NoError(t, os.WriteFile(filepath.Join(r.dir, fmt.Sprintf("%03d", i)), []byte("x"), 0o600))
	}
	assert.Contains(t, result[listing](r, "workspace.list", nil).Cut, "offset=100")
	assert.Equal(t, listing{Files: []entry{{Path: "100", Bytes: 1}}}, result[listing](r, "workspace.list", args{"offset": 100}))
	second := result[matches](r, "workspace.search", args{"query": "x", "offset": 30})
	assert.Equal(t, "030", second.Matches[0].Path)
	assert.Contains(t, second.Cut, "offset=60")
}
