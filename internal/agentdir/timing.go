package agentdir

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"iter"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// usual is the time of tasks that are given none.
const usual = 30 * time.Minute

// A timing is all that some words say about when. Its parts may come from several headings.
type timing struct {
	every time.Duration
	days  days
	at    time.Duration
	timed bool
	// twelveHour says that at was written with no am or pm, and partOfDay may tell which.
	twelveHour bool
	partOfDay  string
	cron, zone string
	// unknown holds the words that bear on time and are not understood.
	unknown string
}

// days are a word for some days, and the last three fields of their cron line.
type days struct {
	name, cron string
	// vague marks a word such as Weekly, for which the days are our choice.
	vague bool
}

var (
	daily   = days{"daily", "* * *", true}
	weekly  = days{"monday", "* * 1", true}
	monthly = days{"monthly", "1 * *", true}
)

func (t timing) recurs() bool { return t.every > 0 || t.days.name != "" || t.cron != "" }

// isSet reports whether t says anything but a zone.
func (t timing) isSet() bool { return t.recurs() || t.timed || t.partOfDay != "" || t.unknown != "" }

// under completes t with what stands above it, so that "Hourly" under "Weekdays" rests at weekends.
func (t timing) under(above timing) timing {
	t.zone, t.unknown = cmp.Or(t.zone, above.zone), cmp.Or(t.unknown, above.unknown)
	switch {
	case !t.isSet() || t.unknown != "":
		above.zone, above.unknown = t.zone, t.unknown
		return above
	case t.cron != "":
		return t
	case t.every > 0:
		if t.days.name == "" && !above.days.vague {
			t.days = above.days
		}
		t.partOfDay = cmp.Or(t.partOfDay, above.partOfDay)
		return t
	case above.cron != "" && !t.recurs():
		t.unknown = above.cron
	}
	if !t.timed && t.partOfDay == "" {
		t.at, t.timed, t.twelveHour = above.at, above.timed, above.twelveHour
		if !t.days.vague {
			t.every = above.every
		}
	} else if above.every > day && !t.recurs() {
		t.every = above.every
	}
	if t.days.name == "" || t.days == daily && above.days.name != "" && !above.days.vague {
		t.days = above.days
	}
	t.partOfDay = cmp.Or(t.partOfDay, above.partOfDay)
	return t
}

// check gives the timing as a Check with no items, or else says what is wrong with it.
func (t timing) check(hours Hours) (c Check, fault string) {
	switch {
	case t.unknown != "":
		return c, fmt.Sprintf("%.40q is not understood", t.unknown)
	case t.cron != "" && (t.every > 0 || t.timed || t.days.name != "" && !t.days.vague):
		return c, "it has both a cron line and another time"
	case t.cron != "":
		c = Check{Name: fmt.Sprintf("cron-%08x", crc32.ChecksumIEEE([]byte(t.cron))), Cron: t.cron}
	case t.every > 0 || !t.isSet():
		c, fault = t.interval()
	default:
		c, fault = t.calendar(hours)
	}
	if c.Cron != "" && t.zone != "" {
		c.Zone = t.zone
		c.Name += "-" + strings.NewReplacer("/", "-", "+", "plus").Replace(strings.ToLower(t.zone))
	}
	return c, fault
}

func (t timing) calendar(hours Hours) (Check, string) {
	at, on := t.at, cmp.Or(t.days, daily)
	switch later := t.partOfDay != "" && t.partOfDay != "morning"; {
	case !t.timed && later:
		return Check{}, fmt.Sprintf("%q gives no hour", t.partOfDay)
	case !t.timed:
		if at = 9 * time.Hour; !hours.holds(at) && t.zone == "" {
			at = hours.From
		}
	case !later || !t.twelveHour:
	case t.partOfDay == "night" && (at < 6*time.Hour || at >= day/2):
		at %= day / 2
	case at < day/2:
		at += day / 2
	}
	return Check{
		Name: on.name + "-" + strings.Replace(clockText(at), ":", "", 1),
		Cron: fmt.Sprintf("%d %d %s", int(at.Minutes())%60, int(at.Hours()), on.cron),
	}, ""
}

func (t timing) interval() (c Check, fault string) {
	every, on := cmp.Or(t.every, usual), cmp.Or(t.days, daily)
	switch {
	case every == time.Hour:
		c.Name, c.Cron = "every-1h", "0 * "+on.cron
	case every%time.Hour == 0:
		if c.Name = fmt.Sprintf("every-%dh", every/time.Hour); day%every == 0 {
			c.Cron = fmt.Sprintf("0 */%d %s", every/time.Hour, on.cron)
		}
	case every%time.Minute == 0:
		if c.Name = fmt.Sprintf("every-%dm", every/time.Minute); time.Hour%every == 0 {
			c.Cron = fmt.Sprintf("*/%d * %s", every/time.Minute, on.cron)
		}
	default:
		c.Name = fmt.Sprintf("every-%ds", every/time.Second)
	}
	switch {
	case t.timed || t.partOfDay != "":
		return c, "an interval cannot have a time of day"
	case on != daily && (c.Cron == "" || on.vague):
		return c, "this interval cannot be kept to some days"
	case on != daily:
		c.Name += "-" + on.name
	case c.Cron == "":
		c.Every = every
	}
	return c, ""
}

// ticks gives the first times of a cron line in this year, enough to show each of
// its times of day. It gives none for a line that is wrong or never comes.
func (c Check) ticks() iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		schedule, err := cron.ParseStandard(c.Cron)
		if err != nil {
			return
		}
		zone, _ := time.LoadLocation(c.Zone) // it was found when it was read, and none is UTC
		at := time.Date(time.Now().Year(), time.January, 1, 0, 0, 0, 0, zone)
		for range day/time.Minute + 1 {
			if at = schedule.Next(at); at.IsZero() || !yield(at) {
				return
			}
		}
	}
}

func isCron(line string) bool {
	for range (Check{Cron: line}).ticks() {
		return true
	}
	return false
}

// fallsWithin reports whether the check is ever due within hours, which are local.
func (c Check) fallsWithin(hours Hours) bool {
	for at := range c.ticks() {
		if c.Zone != "" {
			at = at.Local()
		}
		if hours.Contains(at) {
			return true
		}
	}
	return c.Cron == ""
}

// IsInterval tells a check that comes round more often than daily from one that is set for a time.
func (c Check) IsInterval() bool { return strings.HasPrefix(c.Name, "every-") && c.Every < day }

// LeastGap is the shortest time between two runs of the check.
func (c Check) LeastGap() time.Duration {
	least := cmp.Or(c.Every, 366*day)
	var last time.Time
	for at := range c.ticks() {
		least, last = min(least, at.Sub(last)), at
	}
	return least
}
