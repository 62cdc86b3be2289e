package agents

import (
	"fmt"
	"strings"
	"time"
)

// hours are a part of every day, in minutes from midnight. It may cross midnight.
type hours struct{ from, to int }

func parseHours(text string) (hours, error) {
	if text = strings.ToLower(strings.ReplaceAll(text, " ", "")); text == "off" || text == "false" || text == "" {
		return hours{}, nil
	}
	first, last, _ := strings.Cut(strings.ReplaceAll(text, "–", "-"), "-")
	from, fromErr := time.Parse("15:04", first)
	to, toErr := time.Parse("15:04", last)
	if fromErr != nil || toErr != nil {
		return hours{}, fmt.Errorf(`%q is not a span of hours; write one like "22:00-08:00", or off`, text)
	}
	return hours{minuteOfDay(from), minuteOfDay(to)}, nil
}

func minuteOfDay(t time.Time) int { return 60*t.Hour() + t.Minute() }

func (h hours) hold(t time.Time) bool {
	const day = 24 * 60
	return (minuteOfDay(t)-h.from+day)%day < (h.to-h.from+day)%day
}
