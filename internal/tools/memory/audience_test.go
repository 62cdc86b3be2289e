package memory

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (u user) as(audience string, joined ...string) user {
	u.call.Audience, u.call.Joined = audience, joined
	return u
}

func TestNoToolReachesTheMemoryOfAnotherAudience(t *testing.T) {
	owner := newUser(t, Options{})
	ann, bob := owner.as("telegram:11"), owner.as("telegram:12")
	ids := map[string]int64{}
	for _, u := range []user{owner, ann, bob} {
		r := u.tell("the gate code is 4711")
		assert.False(t, r.Merged)
		ids[u.call.Audience] = r.ID
	}
	for _, u := range []user{owner, ann, bob} {
		for audience, id := range ids {
			if audience != u.call.Audience {
				u.refuses("get", args{"id": id}, "there is no memory")
				u.refuses("update", args{"id": id, "text": "changed"}, "there is no memory")
				u.refuses("delete", args{"id": id}, "there is no memory")
			}
		}
	}
	do[receipt](ann, "update", args{"id": ids["telegram:11"], "text": "the gate code is 1234"})
	do[receipt](owner, "add", args{"text": "gate code file", "file": "a.md"})
	assert.Zero(t, do[receipt](bob, "delete", args{"file": "a.md"}).Deleted)
	assert.Equal(t, []string{"the gate code is 1234"}, ann.ask("gate code"))
	assert.Equal(t, []string{"the gate code is 4711"}, bob.ask("gate code"))
	assert.ElementsMatch(t, []string{"the gate code is 4711", "gate code file"}, owner.ask("gate code"))
	assert.Contains(t, owner.as("", "telegram:11").ask("gate code"), "the gate code is 1234")
}

func TestWhatOthersSaidDoesNotCrowdOutOnesOwn(t *testing.T) {
	owner := newUser(t, Options{})
	owner.tell("the gate code is written on the back of the calendar")
	for i := range shortlistLength + 1 {
		owner.as("telegram:12").tell(fmt.Sprint("gate code ", i))
	}
	assert.Len(t, owner.ask("gate code"), 1)
}

// The file was made by the first release, from one message and the document below.
func TestFormatOneStaysWithTheOwner(t *testing.T) {
	owner := newUser(t, Options{})
	stored, err := os.ReadFile("testdata/format1.db")
	require.NoError(t, err)
	document, saved := filepath.Join(owner.options.Knowledge, "cafe.txt"), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for name, content := range map[string][]byte{owner.options.File: stored, document: []byte("The caf\xe9 opens at nine.\n")} {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, content, 0o644))
	}
	require.NoError(t, os.Chtimes(document, saved, saved))

	assert.Empty(t, owner.as("telegram:12").ask("locker code"))
	assert.Equal(t, []string{"my locker code is 4711"}, owner.ask("locker code"))
	assert.True(t, owner.tell("My locker code is 4711.").Merged)
	found := do[Findings](owner, "search", args{"query": "opens at nine"})
	assert.Empty(t, found.Results, "it was stored garbled")
	require.Len(t, found.Notes, 1)
	assert.Contains(t, found.Notes[0], "not UTF-8")
}

func TestDocumentsFollowTheirEncodingAndClutterIsLeftOut(t *testing.T) {
	u := newUser(t, Options{Encoding: "windows-1251"})
	require.NoError(t, os.MkdirAll(u.options.Knowledge, 0o700))
	for _, name := range []string{"cafe.txt", "~$cafe.txt", "cafe.txt.part", "cafe.sync-conflict-20260101-101010-ABCDEFG.txt"} {
		require.NoError(t, os.WriteFile(filepath.Join(u.options.Knowledge, name), []byte("The caf\xe9 opens at nine."), 0o600))
	}
	assert.Equal(t, []string{"The cafй opens at nine."}, u.ask("opens at nine"))
	u.options.Encoding = "windows-1252"
	assert.Equal(t, []string{"The café opens at nine."}, u.ask("opens at nine"))
}
