package agentdir_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/internal/agentdir"
)

type contents = map[string][]byte

func TestCreate(t *testing.T) {
	root := filepath.Join(t.TempDir(), "agents")
	require.NoError(t, agentdir.Create(root, "ada", contents{"SOUL.md": []byte("calm"), "skills/a/SKILL.md": []byte("x")}))
	a := reload(t, root)
	assert.Empty(t, a.Warnings)
	assert.Equal(t, []string{"agent.md", "SOUL.md"}, sectionFiles(a))
	assert.Contains(t, a.Sections[0].Text, "You are ada")
	assert.DirExists(t, a.Path("memory/daily"))
	assert.FileExists(t, a.Path("heartbeat.md"))
	require.ErrorIs(t, agentdir.Create(root, "ADA", nil), fs.ErrExist)
	for _, bad := range []contents{{"../x": nil}, {"config.json": []byte("{")}, {"agent.md": nil, "AGENTS.md": nil}, {"logs": nil}, {"soul.md": make([]byte, 2<<20)}} {
		require.Error(t, agentdir.Create(root, "bad", bad))
	}
	left, err := os.ReadDir(root)
	require.NoError(t, err)
	assert.Len(t, left, 1)
}

func TestOneOfRacingCreatesWins(t *testing.T) {
	root := t.TempDir()
	var wg sync.WaitGroup
	for _, id := range []string{"ada", "Ada", "ada", "ADA"} {
		wg.Go(func() {
			if err := agentdir.Create(root, id, nil); err != nil {
				assert.ErrorIs(t, err, fs.ErrExist)
			}
		})
	}
	wg.Wait()
	assert.Len(t, agentdir.IDs(root), 1)
}

func TestRewrite(t *testing.T) {
	root := t.TempDir()
	put(t, root, files{"ada/AGENTS.md": "old", "ada/Soul.md": "old", "ada/MEMORY.md": "old", "other/x": ""})
	fresh := []byte("new")
	require.NoError(t, agentdir.Rewrite(root, "ada", contents{"agent.md": fresh, "soul.md": fresh, "memory/memory.md": fresh}))
	require.Error(t, agentdir.Rewrite(root, "ada", contents{"agent.md": nil, "config.json": fresh}))
	assert.Equal(t, []agentdir.Section{{File: "AGENTS.md", Text: "new"}, {File: "Soul.md", Text: "new"}, {File: "MEMORY.md", Text: "new"}}, reload(t, root).Sections)
	require.ErrorIs(t, agentdir.Rewrite(root, "nobody", nil), fs.ErrNotExist)
	link(t, "../other", filepath.Join(root, "ada", "skills"))
	require.ErrorContains(t, agentdir.Rewrite(root, "ada", contents{"skills/skills.md": fresh}), "is a link")
	assert.NoFileExists(t, filepath.Join(root, "other", "skills.md"))
}

func TestArchiveTwiceInASecond(t *testing.T) {
	root, now := t.TempDir(), time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	for _, want := range []string{"ada-20260102T030405Z", "ada-20260102T030405Z-2"} {
		put(t, root, files{"ada/agent.md": "x"})
		to, err := agentdir.Archive(root, "ada", now)
		require.NoError(t, err)
		assert.Equal(t, filepath.Join(root, ".archive", want), to)
		assert.FileExists(t, filepath.Join(to, "agent.md"))
	}
	assert.Empty(t, agentdir.IDs(root))
	_, err := agentdir.Archive(root, "ada", now)
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestWhatTheFingerprintsNotice(t *testing.T) {
	root := folder(t, nil)
	a := reload(t, root)
	for name, want := range map[string][2]bool{ // Stamp, Fingerprint
		"agent.md": {true, true}, "Config.json": {true, true}, "HEARTBEAT.md": {true, true}, "pipeline.yaml": {true, false},
		"../bob/x": {true, false}, "soul.md": {true, true}, "memory/MEMORY.md": {true, true}, "skills/a/SKILL.md": {true, true},
		"Knowledge/a/b.txt": {false, true}, "workspace/x": {false, true},
		"logs/a.jsonl": {}, "memory/daily/today.md": {}, "../.archive/old/agent.md": {},
	} {
		stamp, fingerprint := agentdir.Stamp(root), a.Fingerprint()
		put(t, a.Dir, files{name: "changed"})
		assert.Equal(t, want, [2]bool{stamp != agentdir.Stamp(root), fingerprint != a.Fingerprint()}, name)
	}
}

func BenchmarkStampOf200(b *testing.B) {
	root := b.TempDir()
	for i := range 200 {
		put(b, filepath.Join(root, fmt.Sprint(i)), files{"agent.md": "x", "config.json": "{}", "heartbeat.md": "", "soul.md": "", "logs/x": ""})
	}
	for b.Loop() {
		agentdir.Stamp(root)
	}
}
