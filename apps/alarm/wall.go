package alarm

import "time"

// wallOf returns what a clock on the wall shows at t. Such a reading is held as
// a time in UTC, where every day has every hour.
func wallOf(t time.Time) time.Time { return onDay(t, t) }

// onDay returns the wall time with the date of day and the time of clock.
func onDay(day, clock time.Time) time.Time {
	return time.Date(day.Year(), day.Month(), day.Day(), clock.Hour(), clock.Minute(), clock.Second(), 0, time.UTC)
}

// instant returns when the clocks of zone show wall. A time that daylight saving
// skips comes after the jump, where time.Date might put it before.
func instant(wall time.Time, zone *time.Location) time.Time {
	t := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), 0, zone)
	return t.Add(max(wall.Sub(wallOf(t)), 0))
}

func isWeekend(t time.Time) bool { return t.Weekday() == time.Saturday || t.Weekday() == time.Sunday }
