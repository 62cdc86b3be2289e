package bridge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/internal/base/wording"
)

// Channel names the app through which a conversation is answered. An event's
// payload.channel wins over its source, so that an alarm's reminder can name
// the chat that set it.
func Channel(source, payloadChannel string) string {
	return cmp.Or(payloadChannel, source, "chat")
}

// Label tells the kernel which conversation an event belongs to, whether it has
// expired, and whether it says that it is untrusted. Anyone may have dropped the file, so a field that is missing or
// of the wrong type counts as absent.
func Label(path string, content []byte, now time.Time) circuit.Label {
	if !holdsEvent(path) {
		return circuit.Label{}
	}
	content = wording.WithoutBOM(content)
	if !bytes.Contains(content, []byte(`"session_id"`)) && !bytes.Contains(content, []byte(`"expire_at"`)) &&
		!bytes.Contains(content, []byte(`"untrusted"`)) {
		return circuit.Label{}
	}
	event := as[fields](content)
	label := circuit.Label{Untrusted: as[string](event["untrusted"])}
	if session := sessionOf(event["session_id"]); session != "" {
		payload := as[fields](event["payload"])
		label.Thread = Channel(as[string](event["source"]), as[string](payload["channel"])) + "/" + session
	}
	label.Expired = expired(event["expire_at"], now)
	return label
}

type fields = map[string]json.RawMessage

func holdsEvent(path string) bool {
	folder, _, _ := strings.Cut(path, "/")
	return (strings.EqualFold(folder, "inbox") || strings.EqualFold(folder, "mail")) &&
		strings.EqualFold(path[max(len(path)-len(".json"), 0):], ".json")
}

// as returns the zero value for JSON that is not a T.
func as[T any](text []byte) T {
	var v, zero T
	if len(text) == 0 || json.Unmarshal(text, &v) != nil {
		return zero
	}
	return v
}

func sessionOf(field json.RawMessage) string {
	if s := as[string](field); s != "" {
		return s
	}
	return as[json.Number](field).String()
}

// expired reads the forms of time that scripts write: Unix seconds, RFC 3339,
// and the same with a space or with no zone, which is then local.
func expired(field json.RawMessage, now time.Time) bool {
	text := as[string](field)
	if text == "" {
		seconds := as[float64](field)
		return seconds > 0 && float64(now.UnixMilli())/1000 > seconds
	}
	text = strings.Replace(text, " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05"} {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			// Go writes a time that was never set as the year 1.
			return !at.IsZero() && now.After(at)
		}
	}
	return false
}

// Source returns the source of the event that a file holds, if it holds one.
func Source(path string, content []byte) string {
	if !holdsEvent(path) {
		return ""
	}
	return as[string](as[fields](wording.WithoutBOM(content))["source"])
}
