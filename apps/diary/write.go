package diary

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/base/durable"
	"github.com/myelin/myelin/internal/base/wording"
)

type writeArgs struct {
	Text string `json:"text" jsonschema:"the note"`
}

func (a *app) write(_ context.Context, c tool.Call, args writeArgs) (entry, error) {
	a = a.of(c)
	now := a.env.Clock.Now()
	e := entry{Date: now.Format(time.DateOnly), Time: now.Format("15:04"), Text: strings.TrimSpace(unixLines.Replace(args.Text))}
	if e.Text == "" {
		return entry{}, &tool.Failure{Message: "diary.write: the text is empty; give it something to write down"}
	}
	e.Untrusted = wording.OneLine(strings.ReplaceAll(c.Untrusted, ">", " ")) // it goes in a comment
	if c.Key != "" {
		sum := sha256.Sum256([]byte(c.Key))
		e.mark = hex.EncodeToString(sum[:8])
		// Every page is searched, since the first attempt may be days old.
		earlier, err := a.find("", 1, func(old entry) bool { return old.mark == e.mark })
		if err != nil {
			return entry{}, err
		}
		if len(earlier) > 0 {
			// That attempt may have failed between its rename and its sync.
			return earlier[0], durable.SyncDir(a.env.Dir)
		}
	}
	page, err := a.page(e.Date)
	if err != nil {
		return entry{}, err
	}
	// The page is replaced, because a torn append could not be told from an edit.
	if err = durable.MkdirAll(a.env.Dir, 0o750); err == nil {
		err = durable.WriteFile(a.path(e.Date), withEntry(page, e))
	}
	if err != nil {
		return entry{}, fmt.Errorf("cannot write the diary: %w; check that the disk has room and the folder is writable", err)
	}
	return e, nil
}
