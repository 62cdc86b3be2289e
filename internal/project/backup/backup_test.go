package backup

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"database/sql"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newSource(t *testing.T, files ...string) Source {
	s := Source{Dir: t.TempDir(), Agents: "data/agents"}
	for _, p := range append(files, topologyFile) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(s.Dir, p)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(s.Dir, p), []byte(p), 0o700))
	}
	return s
}

func filesIn(t *testing.T, dir string) (files []string) {
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(p string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, p)
		}
		return err
	}))
	return files
}

func TestWhatIsKeptAndWhatIsLeftOut(t *testing.T) {
	kept := []string{"prompts/a.md", "data/kernel/in/日本.txt", "data/apps/diary/a.md", "data/agents/a/agent.md", spool + "/in/1.json"}
	s := newSource(t, append(kept, ".env", "notes/n.md", "data/state/token", "data/state/core.lock", "data/state/logs/a.log", spool+"/in/.stage-1")...)
	s.Mounts = []string{filepath.Join(s.Dir, "notes"), s.Dir, filepath.Join(s.Dir, apps, "diary")}
	require.NoError(t, os.Symlink("prompts/a.md", filepath.Join(s.Dir, "near")))
	require.NoError(t, os.Symlink(t.TempDir(), filepath.Join(s.Dir, "far")))
	elsewhere := filepath.Join(t.TempDir(), "kernel")
	require.NoError(t, os.Rename(filepath.Join(s.Dir, kernel), elsewhere))
	require.NoError(t, os.Symlink(elsewhere, filepath.Join(s.Dir, kernel)))

	// This memory's row is only in its log, for as long as it is open.
	const memory = "data/agents/a/memory.db"
	db, err := sql.Open("sqlite", filepath.Join(s.Dir, memory))
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), `PRAGMA journal_mode = WAL; CREATE TABLE m (text); INSERT INTO m VALUES ('remembered')`)
	require.NoError(t, err)

	_, err = Write(t.Context(), s, filepath.Join(s.Dir, "first"))
	require.NoError(t, err)
	w, err := Write(t.Context(), s, filepath.Join(s.Dir, "second"))
	require.NoError(t, err)
	assert.Len(t, w.LeftOut, 4)
	for _, p := range []string{".env", "notes", "far", "first"} {
		assert.Contains(t, w.LeftOut, p)
	}
	info, err := os.Stat(w.File)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode())
	_, err = Write(t.Context(), s, w.File)
	require.ErrorContains(t, err, "already exists")
	_, err = Write(t.Context(), s, filepath.Join(s.Dir, kernel, "b"))
	require.ErrorContains(t, err, "outside data/kernel")

	dir := t.TempDir()
	_, err = Restore(t.Context(), w.File, dir)
	require.NoError(t, err)
	assert.ElementsMatch(t, append(kept, topologyFile, "near", memory), filesIn(t, dir))
	info, err = os.Stat(filepath.Join(dir, "near"))
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o700), info.Mode())
	restored, err := sql.Open("sqlite", filepath.Join(dir, memory))
	require.NoError(t, err)
	defer restored.Close()
	var text string
	require.NoError(t, restored.QueryRowContext(t.Context(), `SELECT text FROM m`).Scan(&text))
	assert.Equal(t, "remembered", text)
	require.NoError(t, CheckDatabase(t.Context(), filepath.Join(dir, memory)))
	require.Error(t, CheckDatabase(t.Context(), filepath.Join(dir, topologyFile)))

	_, err = Restore(t.Context(), w.File, dir)
	require.ErrorContains(t, err, "not an empty folder")
}

func archiveOf(t *testing.T, manifest string, entries ...tar.Header) []byte {
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	w := tar.NewWriter(z)
	require.NoError(t, w.WriteHeader(&tar.Header{Name: manifestName, Size: int64(len(manifest))}))
	_, err := w.Write([]byte(manifest))
	require.NoError(t, err)
	for _, h := range entries {
		require.NoError(t, w.WriteHeader(&h))
	}
	require.NoError(t, w.Close())
	require.NoError(t, z.Close())
	return b.Bytes()
}

func TestABadArchiveIsRefusedAndLeavesNothing(t *testing.T) {
	const current = `{"format": 1}`
	link := func(name, to string) tar.Header {
		return tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: to}
	}
	sound := archiveOf(t, current, tar.Header{Name: "project/a"})
	flipped := bytes.Clone(sound)
	flipped[len(flipped)-6] ^= 1
	for name, c := range map[string]struct {
		archive []byte
		want    string
	}{
		"text":          {[]byte("hello"), "not a Myelin backup"},
		"newer":         {archiveOf(t, `{"format": 2}`), "upgrade Myelin"},
		"cut off":       {sound[:len(sound)-4], "is damaged"},
		"one bit":       {flipped, "is damaged"},
		"upwards":       {archiveOf(t, current, tar.Header{Name: "project/../a"}), "no place"},
		"a link out":    {archiveOf(t, current, link("project/a", "..")), "no place"},
		"links in turn": {archiveOf(t, current, link("project/a", "."), link("project/b", "a/..")), "no place"},
		"behind a link": {archiveOf(t, current, link("project/a", "."), tar.Header{Name: "project/a/b"}), "no place"},
		"twice":         {archiveOf(t, current, link("project/a", "b"), tar.Header{Name: "project/a"}), "no place"},
		"unmakeable":    {archiveOf(t, current, tar.Header{Name: "project/a"}, tar.Header{Name: "project/" + strings.Repeat("n", 300)}), "too long"},
	} {
		file, parent := filepath.Join(t.TempDir(), "archive"), t.TempDir()
		require.NoError(t, os.WriteFile(file, c.archive, 0o600))
		_, err := Restore(t.Context(), file, filepath.Join(parent, "new", "project"))
		require.ErrorContains(t, err, c.want, name)
		left, err := os.ReadDir(parent)
		require.NoError(t, err)
		assert.Empty(t, left, name)
	}
}

func TestADatabaseThatCannotBeOpenedIsNotTakenForGone(t *testing.T) {
	s := newSource(t)
	require.NoError(t, os.WriteFile(filepath.Join(s.Dir, "a.db"), []byte("SQLite format 3\x00"), 0o600))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	err := s.mirror(t.TempDir()).file(ended, "a.db")
	require.ErrorContains(t, err, "cannot copy the database")
	assert.False(t, gone(err), "the backup would go on without it")
}
