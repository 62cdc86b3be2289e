package provider

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/myelin/myelin/nodes/model"
)

// origin names one model on one server. It is a hash, since a path may hold a key.
func (s settings) origin(p profile) string {
	sum := sha256.Sum256([]byte(s.provider + " " + s.address.server() + " " + p.name))
	return fmt.Sprintf("%x", sum[:8])
}

// dropForeignParts keeps a model's reasoning from any other, such as its fallback.
func dropForeignParts(messages []model.Message, origin string) {
	for i, m := range messages {
		if m.Opaque != nil && m.Opaque.Origin != origin {
			messages[i].Opaque = nil
		}
	}
}

// partsOf decodes what the protocol kept of m. Parts that do not decode are none.
func partsOf[T any](m model.Message) (parts T) {
	if m.Opaque != nil {
		_ = json.Unmarshal(m.Opaque.Data, &parts)
	}
	return parts
}

// A block is a JSON object that arrives in pieces, to be sent back whole.
type block struct {
	fields map[string]json.RawMessage
	texts  map[string]*strings.Builder
}

// merge appends to the texts that are named as growing, and replaces other fields.
func (b *block) merge(piece map[string]json.RawMessage, growing ...string) {
	if b.fields == nil {
		b.fields, b.texts = map[string]json.RawMessage{}, map[string]*strings.Builder{}
	}
	for key, value := range piece {
		if isGiven(value) {
			b.fields[key] = value
		}
	}
	for _, key := range growing {
		if isGiven(piece[key]) {
			if b.texts[key] == nil {
				b.texts[key] = new(strings.Builder)
			}
			b.texts[key].WriteString(textOf(piece[key]))
		}
	}
}

func (b *block) whole() object {
	whole := object{}
	for key, value := range b.fields {
		whole[key] = value
	}
	for key, text := range b.texts {
		whole[key] = text.String()
	}
	return whole
}

func isGiven(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }

// textOf is empty for a value that is no string.
func textOf(value json.RawMessage) (text string) {
	_ = json.Unmarshal(value, &text)
	return text
}
