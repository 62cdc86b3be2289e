package cmd

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/myelin/myelin/apps/chat"
	"github.com/myelin/myelin/internal/project"
)

// mostMissed is the most replies that a chat shows at opening.
const mostMissed = 20

// A bookmark keeps how far a conversation's replies have been shown. Losing it
// only shows some again, so its failures are not reported.
type bookmark struct{ chatDir, file string }

func bookmarkOf(p *project.Project, session string) bookmark {
	dir := filepath.Join(p.AppsDir(), "chat")
	sum := sha256.Sum256([]byte(session)) // a session's name need not be fit for a file
	return bookmark{dir, filepath.Join(dir, ".shown", fmt.Sprintf("%x", sum[:8]))}
}

func (b bookmark) read() int64 {
	content, _ := os.ReadFile(b.file)
	offset, _ := strconv.ParseInt(string(content), 10, 64)
	return max(offset, 0)
}

func (b bookmark) write(offset int64) {
	_ = os.MkdirAll(filepath.Dir(b.file), 0o700)
	_ = os.WriteFile(b.file, strconv.AppendInt(nil, offset, 10), 0o600)
}

func (b bookmark) skipToEnd() {
	if end, err := chat.End(b.chatDir); err == nil {
		b.write(end)
	}
}

// showMissed shows the replies that came while nobody was looking.
func (t *conversation) showMissed() error {
	t.bookmark = bookmarkOf(t.project, t.session)
	t.offset = t.bookmark.read()
	return t.withNewReplies(func(missed []chat.Reply) error {
		if len(missed) > mostMissed {
			t.note("The last %d of %d replies that you missed:", mostMissed, len(missed))
			missed = missed[len(missed)-mostMissed:]
		}
		return t.printReplies(missed)
	})
}

func (t *conversation) showReplies() error { return t.withNewReplies(t.printReplies) }

// withNewReplies moves the bookmark only when show has had the replies.
func (t *conversation) withNewReplies(show func([]chat.Reply) error) error {
	all, next, err := chat.Replies(t.bookmark.chatDir, t.offset)
	if err != nil {
		return fmt.Errorf("cannot read the replies: %w; %s checks the folders", err, t.typed("doctor"))
	}
	if err := show(slices.DeleteFunc(all, func(r chat.Reply) bool { return r.SessionID != t.session })); err != nil {
		return err
	}
	if next != t.offset {
		t.offset = next
		t.bookmark.write(next)
	}
	return nil
}

func (t *conversation) printReplies(replies []chat.Reply) error {
	for _, reply := range replies {
		t.dropDraft()
		if err := t.show(reply, func() { t.say("%s%s", t.speaker(reply), reply.Text) }); err != nil {
			return err
		}
	}
	return nil
}

// speaker sets a reply apart from the log, and dates one that is not fresh.
func (t *conversation) speaker(reply chat.Reply) string {
	switch {
	case !t.live:
		return ""
	case time.Since(reply.Time) > time.Minute:
		return t.name() + " (" + reply.Time.Local().Format("Jan 2 15:04") + ")> "
	}
	return t.name() + "> "
}

func (t *conversation) name() string { return cmp.Or(t.agent, "myelin") }
