package diary

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/myelin/myelin/bridge/tool"
)

const defaultLimit = 20

type readArgs struct {
	Date   string            `json:"date,omitempty" jsonschema:"today, yesterday or YYYY-MM-DD"`
	Search string            `json:"search,omitempty" jsonschema:"words to look for"`
	Limit  tool.NumberOrText `json:"limit,omitempty" jsonschema:"how many notes; 20 if left out"`
}

type reading struct {
	Entries   []entry `json:"entries"`
	Untrusted string  `json:"untrusted,omitempty"`
}

func (a *app) read(_ context.Context, c tool.Call, args readArgs) (reading, error) {
	date, err := parseDate(args.Date, a.env.Clock.Now())
	if err != nil {
		return reading{}, err
	}
	limit := defaultLimit
	if text := strings.TrimSpace(string(args.Limit)); text != "" {
		if limit, err = strconv.Atoi(text); err != nil || limit < 1 {
			return reading{}, &tool.Failure{Message: fmt.Sprintf("diary.read: cannot use the limit %.40q; write a whole number from 1, like 5", text)}
		}
	}
	words := strings.Fields(strings.ToLower(args.Search))
	entries, err := a.of(c).find(date, limit, func(e entry) bool {
		text := strings.ToLower(e.Text)
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
	out := reading{Entries: entries}
	for _, e := range entries {
		out.Untrusted = cmp.Or(out.Untrusted, e.Untrusted)
	}
	return out, err
}

// parseDate returns YYYY-MM-DD or "", so no argument can name another file.
func parseDate(text string, now time.Time) (string, error) {
	switch date := strings.ToLower(strings.TrimSpace(text)); {
	case date == "today":
		return now.Format(time.DateOnly), nil
	case date == "yesterday":
		// In UTC, since yesterday may have lacked this hour locally.
		return time.Date(now.Year(), now.Month(), now.Day()-1, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), nil
	case date == "" || isDate(date):
		return date, nil
	}
	return "", &tool.Failure{Message: fmt.Sprintf("diary.read: cannot use the date %.40q; write today, yesterday or YYYY-MM-DD", text)}
}
