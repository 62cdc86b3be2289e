package telegram

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/myelin/myelin/apps/internal/messenger"
)

type update struct {
	ID int64 `json:"update_id"`
	// Message is decoded apart, so that an odd one cannot hold up the rest.
	Message json.RawMessage
}

type user struct {
	ID        int64
	Username  string
	FirstName string `json:"first_name"`
	LastName  string `json:"last_name"`
}

type chat struct {
	ID   int64
	Type string
}

type message struct {
	ID   int64 `json:"message_id"`
	From user
	Chat chat
	// SenderChat is set when a channel or an anonymous admin speaks, and From is then a stand-in.
	SenderChat      *chat               `json:"sender_chat"`
	ReplyTo         struct{ From user } `json:"reply_to_message"`
	Text, Caption   string
	Entities        []entity
	CaptionEntities []entity `json:"caption_entities"`
}

// An entity marks a stretch of a text, in UTF-16 units.
type entity struct {
	Type           string
	Offset, Length uint16
}

func (m message) fromAPerson() bool { return m.From.ID != 0 && m.SenderChat == nil }

func (m message) heardBy(me user) messenger.Message {
	text, mentioned := withoutMentions(cmp.Or(m.Text, m.Caption), slices.Concat(m.Entities, m.CaptionEntities), "@"+me.Username)
	heard := messenger.Message{
		ID:        fmt.Sprintf("%d_%d_%d", me.ID, m.Chat.ID, m.ID),
		Sender:    strconv.FormatInt(m.From.ID, 10),
		Name:      strings.TrimSpace(m.From.FirstName + " " + m.From.LastName),
		Addressed: mentioned || m.ReplyTo.From.ID == me.ID,
		Text:      text,
	}
	if m.Chat.Type != "private" {
		heard.Group = strconv.FormatInt(m.Chat.ID, 10)
	}
	return heard
}

// withoutMentions takes the bot's handle out of a text, where it stands alone or
// ends a command, as in /deny@my_bot.
func withoutMentions(text string, entities []entity, handle string) (_ string, found bool) {
	units := utf16.Encode([]rune(text))
	slices.SortFunc(entities, func(a, b entity) int { return cmp.Compare(b.Offset, a.Offset) })
	for _, e := range entities {
		end := int(e.Offset) + int(e.Length)
		start := end - len(handle) // a handle is ASCII
		if e.Type != "mention" && e.Type != "bot_command" || start < int(e.Offset) || end > len(units) ||
			!strings.EqualFold(string(utf16.Decode(units[start:end])), handle) {
			continue
		}
		if e.Type == "mention" && end < len(units) && units[end] == ' ' {
			end++
		}
		units, found = slices.Delete(units, start, end), true
	}
	if !found {
		return text, false
	}
	return strings.TrimSpace(string(utf16.Decode(units))), true
}
