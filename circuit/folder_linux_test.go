package circuit_test

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFileHeldOpenIsNotTaken(t *testing.T) {
	r := newRig(t, oneNode)
	r.run()
	r.drop("in/first", "")
	f, err := os.Create(r.abs("in/held"))
	require.NoError(t, err)
	_, err = f.WriteString("half")
	require.NoError(t, err)
	r.until("status names it", func() bool { return len(r.status().Unsettled) == 1 })
	_, err = f.WriteString(" and half")
	require.NoError(t, err)
	require.NoError(t, f.Close())
	r.until("it is taken", func() bool { return r.file("out/held") != "" })
	assert.Equal(t, []string{"in/first=", "in/held=half and half"}, r.got("n"))
}

func TestHiddenNamesLinksAndPipesAreLeftAlone(t *testing.T) {
	r := newRig(t, `{id: n, watch: ["**"]}`)
	elsewhere := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(elsewhere, "file"), []byte("private"), 0o666))
	litter := func(folder string) {
		for _, name := range []string{".hidden", ".git/config", "a.txt~", "a.crdownload"} {
			r.write(folder+name, "x")
		}
		require.NoError(t, os.Symlink(filepath.Join(elsewhere, "file"), r.abs(folder+"link")))
		require.NoError(t, os.Symlink(elsewhere, r.abs(folder+"linked")))
		require.NoError(t, syscall.Mkfifo(r.abs(folder+"pipe"), 0o666))
	}
	litter("before/")
	r.run()
	litter("after/")
	r.drop("after/real", "x")
	assert.Equal(t, []string{"after/real=x"}, r.got("n"))
}

func TestNothingIsWrittenThroughALink(t *testing.T) {
	r := newRig(t, oneNode)
	r.run()
	elsewhere := t.TempDir()
	require.NoError(t, os.Symlink(elsewhere, r.abs("out")))
	r.drop("in/a", "text")
	assert.NoFileExists(t, filepath.Join(elsewhere, "a"))
	require.Len(t, r.status().Unwritten, 1)
	assert.Contains(t, r.status().Unwritten[0].Reason, "out is a file or a link")

	require.NoError(t, os.Remove(r.abs("out")))
	r.until("it is written", func() bool { return r.file("out/a") == "text" && len(r.status().Unwritten) == 0 })
}

func TestAnEditThroughAFileThatWasReplacedIsKept(t *testing.T) {
	r := newRig(t, oneNode)
	r.run()
	r.drop("in/a", "one")
	f, err := os.OpenFile(r.abs("out/a"), os.O_WRONLY, 0)
	require.NoError(t, err)
	r.drop("in/a", "two")
	_, err = f.WriteString("edit")
	require.NoError(t, err)
	require.NoError(t, f.Close())
	r.until("the edit is a version", func() bool { return slices.Contains(r.versions("out/a"), "edit") })
}
