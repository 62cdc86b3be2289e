package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/myelin/myelin/bridge"
	"github.com/myelin/myelin/internal/project"
	"github.com/myelin/myelin/nodes"
)

const (
	// replyPause is the time between two looks for replies, and waitPause
	// between two at a message that has to wait.
	replyPause = 50 * time.Millisecond
	waitPause  = time.Second
)

// A conversation is one open chat. Only the goroutine in hold changes it.
type conversation struct {
	*cli
	project *project.Project
	// agent is empty for the circuit.
	agent, session string
	log            zerolog.Logger
	// input calls its argument with each line, until there are no more.
	input interface{ readLines(func(string)) error }
	// live is set for a person at a terminal, who does not wait for answers.
	live bool

	bookmark bookmark
	offset   int64
	news     chan news
	drafts   chan nodes.Draft
	draft    string
	pending  []*message
	// last is the path of the last message.
	last   string
	failed bool
}

// A message is followed from when it is sent until its work has ended.
type message struct {
	event bridge.Event
	// waits is set once the person has been told that it has to.
	waits    bool
	unfollow context.CancelFunc
}

// news says that a message's work has ended, or has to wait.
type news struct {
	of     *message
	report sent
	err    error
}

// hold runs the conversation until its input ends or the person leaves.
func (t *conversation) hold(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	t.news = make(chan news)
	t.watchDrafts(ctx)
	if t.live {
		t.note("Type a message. %s", chatHelp)
	}
	if err := t.showMissed(); err != nil {
		return err
	}
	err := t.loop(ctx)
	if errors.Is(err, io.EOF) && !t.live {
		return t.conclude(ctx)
	} else if errors.Is(err, io.EOF) || t.live && errors.Is(err, context.Canceled) {
		if len(t.pending) > 0 {
			t.note("Kept for later: %s. The next chat shows what comes of it.", count(len(t.pending), "unanswered message"))
		}
		return nil
	}
	return err
}

// loop returns io.EOF when there is no more to say.
func (t *conversation) loop(ctx context.Context) (err error) {
	var inputErr error
	typed := make(chan string, 64) // so that typing goes on while a command runs
	go func() {
		defer close(typed)
		inputErr = t.input.readLines(func(line string) { typed <- line })
	}()
	tick := time.NewTicker(replyPause)
	defer tick.Stop()
	for err == nil {
		lines := typed
		if !t.live && slices.ContainsFunc(t.pending, func(m *message) bool { return !m.waits }) {
			lines = nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-tick.C:
			err = t.showReplies()
		case d := <-t.drafts:
			t.showDraft(d)
		case n := <-t.news:
			err = t.tell(n)
		case line, more := <-lines:
			if !more {
				return inputErr
			}
			if err := t.obey(ctx, strings.TrimSpace(line)); errors.Is(err, io.EOF) {
				return err
			} else if err != nil {
				t.note("myelin: %v", err)
				t.failed = true
			}
		}
	}
	return err
}

func (t *conversation) send(ctx context.Context, text string) error {
	event, err := sendFlags{session: t.session, agent: t.agent}.event(text)
	var receipt project.Receipt
	if err == nil {
		receipt, err = t.project.Send(event)
	}
	if err != nil {
		return fmt.Errorf("the message was not sent: %w", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	m := &message{event: event, unfollow: cancel}
	t.pending, t.last = append(t.pending, m), receipt.Path
	go t.watch(ctx, m)
	return nil
}

func (t *conversation) watch(ctx context.Context, m *message) {
	for {
		select {
		case t.news <- t.await(ctx, m):
		case <-ctx.Done():
			return
		}
		select {
		case <-time.After(waitPause):
		case <-ctx.Done():
			return
		}
	}
}

// await prints no reply: those come from the chat app's file, which also has
// the ones that belong to no message.
func (t *conversation) await(ctx context.Context, m *message) news {
	report, err := t.follow(ctx, t.project, m.event, func(string) {})
	return news{m, report, err}
}

func (t *conversation) tell(n news) error {
	if !slices.Contains(t.pending, n.of) { // it was cancelled meanwhile
		return nil
	}
	if err := errors.Join(n.err, t.showReplies()); err != nil {
		return err
	}
	if t.dropDraft(); len(n.report.Waiting) == 0 {
		t.explainEnd(n.report, t.typed("why", n.report.Path))
		t.forget(n.of)
	} else if !n.of.waits {
		explainWaits(t.project, n.report, t.note)
		t.note("The answer will appear in the chat later; /cancel takes the message back.")
		n.of.waits = true
	}
	t.failed = t.failed || len(n.report.Failed) > 0
	return nil
}

func (t *conversation) forget(m *message) {
	m.unfollow()
	t.pending = slices.DeleteFunc(t.pending, func(other *message) bool { return other == m })
}

// conclude gives a script its exit code, after a last look at what had to wait.
func (t *conversation) conclude(ctx context.Context) error {
	for _, m := range slices.Clone(t.pending) {
		if err := t.tell(t.await(ctx, m)); err != nil {
			return err
		}
	}
	if err := t.showReplies(); err != nil {
		return err
	}
	return outcome(t.failed, len(t.pending) > 0)
}
