// Package bridge carries events into the circuit and commands out of it. Both
// cross through the [Spool], a folder in which they wait while the other side
// is down. It knows no app and no node, and never reads meaning into an event.
package bridge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/myelin/myelin/topology"
)

// An event's type and id share one file name, which must leave room for the
// hash that settles a clash.
const (
	maxTypeBytes = 64
	maxIDBytes   = 128
)

// An Event is something that happened outside the circuit.
type Event struct {
	// ID and Source together say which event this is: sent again, it is
	// recorded once.
	ID   string `json:"id"`
	Type string `json:"type"`
	// Source is the app that sensed it.
	Source string `json:"source"`
	// To names the agent whose mail it is. Without one it goes to the inbox.
	To string `json:"to,omitempty"`
	// SessionID names the conversation, if it is part of one.
	SessionID string `json:"session_id"`
	Summary   string `json:"summary"`
	// Payload is a JSON object, or empty.
	Payload   json.RawMessage `json:"payload"`
	CreatedAt time.Time       `json:"created_at"`
	// ExpireAt is when it stops being worth delivering.
	ExpireAt *time.Time `json:"expire_at"`
	// Untrusted names the source of a stranger's words in it, if its app knows of one.
	Untrusted string `json:"untrusted,omitempty"`
}

// Validate reports why the event cannot become a file in the inbox.
func (e Event) Validate() error {
	if err := checkName("event type", e.Type, maxTypeBytes, "message.received"); err != nil {
		return err
	}
	if err := checkName("event id", e.ID, maxIDBytes, "order-1042"); err != nil {
		return err
	}
	if e.To != "" {
		if err := cmp.Or(checkName("agent", e.To, maxIDBytes, "helper"), topology.CheckPath(e.Path())); err != nil {
			return err
		}
	}
	if p := bytes.TrimSpace(e.Payload); len(p) > 0 && (p[0] != '{' || !json.Valid(p) || !utf8.Valid(p)) {
		return fmt.Errorf(`event payload %#.60q is not a JSON object; write it like {"text": "hello"}`, p)
	}
	return nil
}

// Path is where the event goes, relative to the circuit's folder.
func (e Event) Path() string {
	folder := "inbox"
	if e.To != "" {
		folder = "mail/" + e.To
	}
	return folder + "/event_" + e.Type + "_" + e.ID + ".json"
}

// Routed addresses an event of a conversation to the agent that has its channel, if one does.
func (e Event) Routed(channels map[string]string) Event {
	if e.To == "" && e.SessionID != "" {
		e.To = channels[Channel(e.Source, as[string](as[fields](e.Payload)["channel"]))]
	}
	return e
}

// Identity is equal for two events exactly when their source and id are.
func (e Event) Identity() string { return "event " + strconv.Quote(e.Source) + " " + e.ID }

// completed fills in what a sender may leave out.
func (e Event) completed() Event {
	if e.ID == "" {
		e.ID = NewID()
	}
	if e.CreatedAt.IsZero() {
		e.CreatedAt = time.Now().UTC().Truncate(time.Millisecond)
	}
	if len(bytes.TrimSpace(e.Payload)) == 0 {
		e.Payload = json.RawMessage("{}")
	}
	return e
}

// checkName accepts only what is safe as a part of a file's name.
func checkName(what, name string, limit int, example string) error {
	var fault string
	switch {
	case name == "":
		return fmt.Errorf("%s is empty; give one such as %q", what, example)
	case len(name) > limit:
		return fmt.Errorf("%s %.40q... is %d bytes long; shorten it to %d at most", what, name, len(name), limit)
	case strings.ContainsAny(name, `/\`):
		fault = "a slash"
	case strings.Contains(name, ".."):
		fault = `".."`
	case strings.ContainsFunc(name, unicode.IsControl):
		fault = "a control character"
	case !utf8.ValidString(name):
		fault = "bytes that are not UTF-8"
	default:
		return nil
	}
	return fmt.Errorf("%s %q holds %s, and it becomes part of a file's name; use one such as %q", what, name, fault, example)
}

// compact undoes the indenting of a value that has been through a file.
func compact(text []byte) (json.RawMessage, error) {
	var out bytes.Buffer
	err := json.Compact(&out, text)
	return out.Bytes(), err
}
