package messenger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/durable"
)

// maxParts keeps a runaway text from flooding a chat.
const maxParts = 25

// Commands are APP.send and APP.notify. Neither is idempotent, since a chat
// service cannot tell a repeat from a new message.
func (m *Messenger) Commands() []tool.Tool {
	return []tool.Tool{
		tool.New(m.app+".send", "Says something in a "+m.app+" conversation.", m.send),
		tool.New(m.app+".notify", "Gives a notice to the people listed under notify.", m.notify),
	}
}

type reply struct {
	Text      string `json:"text" jsonschema:"what to say; not empty"`
	SessionID string `json:"session_id,omitempty" jsonschema:"the conversation; leave it out to answer the present one"`
}

type receipt struct {
	SessionID string `json:"session_id"`
}

func (m *Messenger) send(ctx context.Context, c tool.Call, r reply) (receipt, error) {
	session := cmp.Or(r.SessionID, c.SessionID)
	to, ok := m.listed(session)
	if !ok {
		return receipt{}, tool.Failf("%s.send cannot write to the session %q; give a session_id of %[1]s:ID for a person under allow, or %[1]s:group:ID for a group under groups", m.app, session)
	}
	return receipt{session}, m.deliver(ctx, c.Key, []Chat{to}, r.Text)
}

type notice struct {
	Text string `json:"text" jsonschema:"the notice; not empty"`
}

func (m *Messenger) notify(ctx context.Context, c tool.Call, n notice) (struct{}, error) {
	if !m.config.Notifies() {
		return struct{}{}, tool.Failf("%s.notify has nobody to tell; list someone under notify", m.app)
	}
	return struct{}{}, m.deliver(ctx, c.Key, chats(m.config.Notify, false), reword(n.Text))
}

// deliver sends a text to each chat, in parts. If it must be asked again, it
// first notes how far it got. A crash needs no note: the spool then reports that
// the outcome is unknown, and does not ask again.
func (m *Messenger) deliver(ctx context.Context, key string, to []Chat, text string) error {
	if strings.TrimSpace(text) == "" {
		return tool.Failf("the text for %s is empty; give it something to say", m.app)
	}
	parts := split(text, m.line.Limit)
	if len(parts) > maxParts {
		return tool.Failf("the text would take %d messages, and %s sends %d at most; shorten it", len(parts), m.app, maxParts)
	}
	note := filepath.Join(m.env.Dir, key+".sent")
	began, err := readCount(note)
	if err != nil {
		return err
	}
	var faults error
	for next := began; next < len(to)*len(parts); next++ {
		chat, part := to[next/len(parts)], next%len(parts)
		err := m.line.Send(ctx, chat, parts[part])
		if worthRepeating(err) && faults != nil { // asking again would forget them
			_ = os.Remove(note)
			return fmt.Errorf("%w; %s and the chats after it were not sent all of it: %s", faults, m.session(chat), err.Error())
		} else if worthRepeating(err) {
			return postpone(note, began, next, err)
		} else if err != nil {
			if len(parts) > 1 {
				err = fmt.Errorf("%w (at part %d of %d; those before it arrived)", err, part+1, len(parts))
			}
			m.env.Log.Warn().Err(err).Str("session_id", m.session(chat)).Msg("a message may not have arrived")
			faults = errors.Join(faults, err)
			next += len(parts) - part - 1 // the other chats still get theirs
		}
	}
	_ = os.Remove(note) // mostly there is none, and its key never comes again
	return faults
}

func postpone(note string, began, sent int, why error) error {
	if sent == began {
		return why
	}
	if err := durable.WriteFile(note, []byte(strconv.Itoa(sent))); err != nil {
		return fmt.Errorf("%w: only part of the text was sent, and how much cannot be noted: %w", tool.ErrOutcomeUnknown, err)
	}
	return why
}

func readCount(note string) (int, error) {
	content, err := os.ReadFile(note)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	count, err := strconv.ParseUint(string(content), 10, 16)
	if err != nil {
		return 0, fmt.Errorf("%w: part of the text was sent, and the count in %s is damaged", tool.ErrOutcomeUnknown, note)
	}
	return int(count), nil
}
