package routers

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const minuteAndOffset = "2006-01-02 15:04 -0700"

func moment(t *testing.T, zone, text string) time.Time {
	t.Helper()
	location, err := time.LoadLocation(zone)
	require.NoError(t, err)
	at, err := time.Parse(minuteAndOffset, text)
	require.NoError(t, err)
	return at.In(location)
}

func mustCalendar(t *testing.T, line string) calendar {
	t.Helper()
	c, err := parseCalendar(line)
	require.NoError(t, err)
	return c
}

func TestCalendarNext(t *testing.T) {
	const newYork = "America/New_York"
	for _, c := range []struct {
		name, cron, zone string
		times            []string // each follows from the one before
	}{
		{"weekdays", "30 7 * * mon-fri", "UTC", []string{"2026-01-02 07:29 +0000", "2026-01-02 07:30 +0000", "2026-01-05 07:30 +0000"}},
		{"a name", "@monthly", "Asia/Kolkata", []string{"2026-01-15 00:00 +0530", "2026-02-01 00:00 +0530"}},
		{"a leap day", "0 0 29 2 *", newYork, []string{"2026-01-01 00:00 -0500", "2028-02-29 00:00 -0500"}},
		{"a skipped time", "30 2 * * *", newYork, []string{"2026-03-07 02:30 -0500", "2026-03-08 03:00 -0400", "2026-03-09 02:30 -0400"}},
		{"several skipped times", "0,30 2,3 * * *", newYork, []string{"2026-03-08 01:00 -0500", "2026-03-08 03:00 -0400", "2026-03-08 03:30 -0400"}},
		{"a repeated time", "30 1 * * *", newYork, []string{"2026-10-31 01:30 -0400", "2026-11-01 01:30 -0400", "2026-11-02 01:30 -0500"}},
		{"from within the repeat", "30 1 * * *", newYork, []string{"2026-11-01 01:10 -0500", "2026-11-02 01:30 -0500"}},
		{"hourly in spring", "30 * * * *", newYork, []string{"2026-03-08 01:30 -0500", "2026-03-08 03:30 -0400"}},
		{"hourly in autumn", "30 * * * *", newYork, []string{"2026-11-01 01:30 -0400", "2026-11-01 01:30 -0500", "2026-11-01 02:30 -0500"}},
		{"a skipped midnight", "@daily", "America/Santiago", []string{"2026-09-05 00:00 -0400", "2026-09-06 01:00 -0300", "2026-09-07 00:00 -0300"}},
		{"the end of a leap year", "0 12 * * *", newYork, []string{"2040-12-30 12:00 -0500", "2040-12-31 12:00 -0500", "2041-01-01 12:00 -0500"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			at, calendar := moment(t, c.zone, c.times[0]), mustCalendar(t, c.cron)
			for _, want := range c.times[1:] {
				at = calendar.next(at)
				require.Equal(t, want, at.Format(minuteAndOffset))
			}
		})
	}
}

func TestAFixedTimeIsDueOnceEachDay(t *testing.T) {
	for _, zone := range []string{"Europe/Paris", "Europe/Dublin", "America/Havana", "Australia/Lord_Howe", "Africa/Casablanca"} {
		for _, line := range []string{"0 0 * * *", "0 1 * * *", "45 1 * * *", "0 2 * * *", "15 2 * * *", "0 3 * * *"} {
			calendar := mustCalendar(t, line)
			at := calendar.next(moment(t, zone, "2026-01-01 12:00 +0000"))
			for range 2 * 366 {
				tomorrow := time.Date(at.Year(), at.Month(), at.Day()+1, 0, 0, 0, 0, time.UTC)
				at = calendar.next(at)
				require.Equal(t, tomorrow.Format(time.DateOnly), at.Format(time.DateOnly), "%s in %s", line, zone)
			}
		}
	}
}

func TestMissedTimesBecomeTheLatest(t *testing.T) {
	now := moment(t, "Europe/Paris", "2026-06-10 08:15 +0200")
	for line, want := range map[string]string{
		"* * * * * *": "2026-06-10 08:15 +0200", "0 9 * * *": "2026-06-09 09:00 +0200", "@yearly": "2026-01-01 00:00 +0100",
	} {
		calendar := mustCalendar(t, line)
		first := calendar.next(moment(t, "Europe/Paris", "1999-01-01 00:00 +0100"))
		assert.Equal(t, want, calendar.latest(first, now).Format(minuteAndOffset), line)
	}
}

func TestTimesADay(t *testing.T) {
	for line, want := range map[string]int{"@monthly": 1, "*/15 9-17 * * mon-fri": 36, "* * * * * *": 86400} {
		assert.Equal(t, want, mustCalendar(t, line).timesADay(), line)
	}
}

func TestABadCronLineIsExplained(t *testing.T) {
	for line, want := range map[string]string{
		"TZ=UTC": "under timezone", "CRON_TZ=UTC 0 9 * * *": "under timezone", "@every 5m": "use a heartbeat",
		"": "write minute, hour", "9am": "write minute, hour", "0 9 * * 7": "0 is Sunday",
		"0 0 30 2 *": "never comes", ", * * * *": "never comes",
	} {
		_, err := parseCalendar(line)
		assert.ErrorContains(t, err, want, line)
	}
}
