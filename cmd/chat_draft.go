package cmd

import (
	"context"
	"encoding/json"

	"github.com/myelin/myelin/internal/base/live"
	"github.com/myelin/myelin/internal/project"
	"github.com/myelin/myelin/nodes"
)

// A draft is an answer that is still being written. It is shown above the line
// being typed, and gives way to the finished reply, which alone is recorded.

func (t *conversation) watchDrafts(ctx context.Context) {
	if !t.live {
		return
	}
	t.drafts = make(chan nodes.Draft)
	go t.project.Watch(ctx, func(e live.Event) {
		var d nodes.Draft
		if e.Kind == project.DraftEvent && json.Unmarshal(e.Data, &d) == nil && d.SessionID == t.session {
			select {
			case t.drafts <- d:
			case <-ctx.Done():
			}
		}
	})
}

func (t *conversation) showDraft(d nodes.Draft) {
	switch {
	case d.Begins:
		t.draft = d.Agent + "> "
	case t.draft == "": // its reply has overtaken it
		return
	}
	t.draft += d.Text
	t.screen.Load().showDraft(t.draft)
}

func (t *conversation) dropDraft() {
	if t.draft != "" {
		t.draft = ""
		t.screen.Load().showDraft("")
	}
}
