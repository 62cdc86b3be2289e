package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/myelin/myelin/bridge"
	"github.com/myelin/myelin/circuit"
)

const chatHelp = "/why explains the last one, /cancel takes back the unanswered, and /quit or Ctrl-D leaves."

// cancelPatience keeps a circuit that hangs from hanging the chat too.
const cancelPatience = 15 * time.Second

// slashCommand leaves a line such as "/etc/hosts is what?" to be a message.
var slashCommand = regexp.MustCompile(`^/\pL+$`)

// obey acts on one line. It returns io.EOF for one that ends the chat.
func (t *conversation) obey(ctx context.Context, line string) error {
	switch {
	case line == "":
	case line == "/quit", line == "/exit":
		return io.EOF
	case line == "/help":
		t.note("Each line is a message. %s", chatHelp)
	case line == "/why":
		return t.explainLast()
	case line == "/cancel":
		return t.cancelUnfinished(ctx)
	case slashCommand.MatchString(line):
		return fmt.Errorf("there is no command %s; use /why, /cancel or /quit, or write /%s to send it", line, line)
	case strings.HasPrefix(line, "//"):
		return t.send(ctx, line[1:])
	default:
		return t.send(ctx, line)
	}
	return nil
}

func (t *conversation) explainLast() error {
	if t.last == "" {
		t.note("Nothing has been sent in this chat yet.")
		return nil
	}
	r, err := t.project.Reader()
	if err != nil {
		return err
	}
	defer r.Close()
	e, err := r.Why(t.last)
	if err != nil {
		return err
	}
	return t.show(e, func() { t.sayWhy(e) })
}

func (t *conversation) cancelUnfinished(ctx context.Context) error {
	var known []bridge.Event
	for _, m := range t.pending {
		known = append(known, m.event)
	}
	paths, err := t.project.Unfinished(t.session, known)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, cancelPatience)
	defer cancel()
	// Newest first, or each would get its turn as the one before it goes.
	for _, path := range slices.Backward(paths) {
		_, err := t.project.Operate(ctx, circuit.Operation{Kind: circuit.Cancel, Path: path}, t.log)
		if errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("the circuit has not cancelled %s yet; the request is kept, and %s may say why", path, t.typed("doctor"))
		} else if err != nil {
			return err
		}
	}
	for len(t.pending) > 0 {
		t.forget(t.pending[0])
	}
	t.note("Cancelled %s.", count(len(paths), "message"))
	return nil
}
