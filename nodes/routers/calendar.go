package routers

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"time"
	_ "time/tzdata" // a container or Windows may have no zone files

	"github.com/robfig/cron/v3"
)

// A calendar is a cron line. The library only parses it and matches wall-clock
// times, because its own handling of daylight saving skips and repeats them.
type calendar struct {
	wall *cron.SpecSchedule
}

func parseCalendar(line string) (calendar, error) {
	line = strings.TrimSpace(line)
	switch {
	case strings.Contains(line, "TZ="): // the parser panics on some of these
		return calendar{}, errors.New("cron holds a time zone; give that under timezone, as in timezone: Europe/Paris")
	case strings.HasPrefix(line, "@every"):
		return calendar{}, errors.New("@every is an interval, not a date; use a heartbeat with interval_sec")
	}
	const fields = cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor
	parsed, err := cron.NewParser(fields).Parse(line)
	spec, ok := parsed.(*cron.SpecSchedule)
	if err != nil || !ok {
		return calendar{}, fmt.Errorf(`cron %q: %w; write minute, hour, day, month and weekday (0 is Sunday), as in "30 7 * * mon-fri"`, line, err)
	}
	spec.Location = time.UTC
	// A list of bare commas parses as no value, and would match nothing.
	if spec.Second == 0 || spec.Minute == 0 || spec.Hour == 0 || spec.Next(time.Unix(0, 0)).IsZero() {
		return calendar{}, fmt.Errorf("cron %q names a time that never comes; check its day and month", line)
	}
	return calendar{spec}, nil
}

// hourly reports whether the line names every hour. It then keeps its pace when
// the clocks change, where any other keeps its time of day.
func (c calendar) hourly() bool {
	const everyHour = 1<<24 - 1
	return c.wall.Hour&everyHour == everyHour
}

// timesADay counts the due times of a day that has any.
func (c calendar) timesADay() int {
	count := func(field uint64) int { return bits.OnesCount64(field & (1<<60 - 1)) } // a higher bit marks a *
	return count(c.wall.Hour) * count(c.wall.Minute) * count(c.wall.Second)
}

// next returns the first due time later than after, in after's zone. A time that
// the clocks skip is due as they jump, and one that they repeat is due the first
// time. It returns the zero time if there is none for years.
func (c calendar) next(after time.Time) time.Time {
	// Each turn searches one stretch of time in which the offset is constant.
	for at := after; ; {
		start, end := at.ZoneBounds()
		offset := offsetAt(at)
		from := wallClock(after, offset)
		if !start.IsZero() {
			resumes := offset
			if !c.hourly() {
				resumes = offsetAt(start.Add(-time.Second))
			}
			if edge := wallClock(start, resumes).Add(-time.Second); start.After(after) || edge.After(from) {
				from = edge
			}
		}
		wall := c.wall.Next(from)
		if wall.IsZero() {
			return wall
		}
		due := wall.Add(-offset).In(after.Location())
		if due.Before(start) {
			due = start
		}
		if !end.IsZero() && !end.After(at) { // Go's bounds leave out the last day of a leap year
			end = end.Add(24 * time.Hour)
		}
		if end.IsZero() || due.Before(end) {
			return due
		}
		at = end
	}
}

// latest returns the last due time up to now, given one that is no later than now.
func (c calendar) latest(due, now time.Time) time.Time {
	// Looking back from now spares the walk through years of missed minutes.
	for back := time.Second; back > 0 && back < now.Sub(due); back *= 2 {
		if recent := c.next(now.Add(-back)); !recent.IsZero() && !recent.After(now) {
			due = recent
		}
	}
	for next := c.next(due); !next.IsZero() && !next.After(now); next = c.next(due) {
		due = next
	}
	return due
}

func offsetAt(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}

// wallClock returns what a clock with that offset shows at t, as a time in UTC.
func wallClock(t time.Time, offset time.Duration) time.Time { return t.UTC().Add(offset) }
