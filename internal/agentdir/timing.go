package agentdir

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// A timing is an interval, or else some days and perhaps a time on them.
type timing struct {
	every time.Duration
	days  days
	at    time.Duration
	timed bool
}

// days are a word for some days, and the last three fields of their cron line.
type days struct{ name, cron string }

var daily = days{"daily", "* * *"}

// check gives the timing as a Check with no items, and says whether it ever falls within hours.
func (t timing) check(hours Hours) (Check, bool) {
	if t.every > 0 {
		return interval(t.every, hours)
	}
	at := t.at
	if !t.timed {
		if at = 9 * time.Hour; !hours.holds(at) {
			at = hours.From
		}
	}
	return Check{
		Name: t.days.name + "-" + strings.Replace(clockText(at), ":", "", 1),
		Cron: fmt.Sprintf("%d %d %s", int(at.Minutes())%60, int(at.Hours()), t.days.cron),
	}, hours.holds(at)
}

func interval(every time.Duration, hours Hours) (Check, bool) {
	var c Check
	switch {
	case every%time.Hour == 0:
		c.Name = fmt.Sprintf("every-%dh", every/time.Hour)
		if every == time.Hour {
			c.Cron = "0 * * * *"
		} else if day%every == 0 {
			c.Cron = fmt.Sprintf("0 */%d * * *", every/time.Hour)
		}
	case every%time.Minute == 0:
		c.Name = fmt.Sprintf("every-%dm", every/time.Minute)
		if time.Hour%every == 0 {
			c.Cron = fmt.Sprintf("*/%d * * * *", every/time.Minute)
		}
	default:
		c.Name = fmt.Sprintf("every-%ds", every/time.Second)
	}
	if c.Cron == "" {
		c.Every = every
		return c, true
	}
	first := (hours.From + every - 1).Truncate(every)
	return c, hours.holds(first % day)
}

var (
	timeWords    = lazily(`\b(every|hourly|daily|nightly|(bi-?)?weekly|monthly|quarterly|yearly|annually|twice|mornings?|evenings?|weekdays?|weekends?|(mon|tues|wednes|thurs|fri|satur|sun)days?|cron)\b|每|\d:\d\d|\d ?([ap]m\b|min|hour|分钟|小时|点)`)
	fillerWords  = lazily(` (tasks?|checks?|checklist|routines?|jobs?|items?)$| ?(的?任务|检查|执行|一次)+$`)
	intervalForm = lazily(`^(?:every |each |每隔? ?)(\d{1,5}(?:\.\d)?|[a-z]+(?: an)? |[一二两三四五六七八九十半]+)? ?个?(\pL+)$`)
	daysForm     = lazily(`^(?:weekly,? (?:on )?|every |each |on |每个?)?(daily|day|weekly|weekday|weekend|week|monthly|month|(?:mon|tues|wednes|thurs|fri|satur|sun)day|工作日|周末|(?:周|星期)[一二三四五六日天]?|[天日月])s?[ ,]*(?:at |@ ?)?(.*)$`)
)

func looksTimed(heading string) bool { return timeWords().MatchString(plain(heading)) }

// parseTiming reads a heading that is a time, or has one beside a title, as in
// "Mail (hourly)". A time of day alone takes its days from the timing above.
func parseTiming(heading string, above timing) (timing, bool) {
	if len(heading) > 200 {
		return timing{}, false
	}
	text := plain(heading)
	parts := strings.Split(strings.NewReplacer("(", "|", ")", "|", ": ", "|", " - ", "|", "—", "|", "–", "|").Replace(text), "|")
	parts = slices.DeleteFunc(parts, func(part string) bool { return !looksTimed(part) })
	for _, phrase := range []string{text, strings.Join(parts, " ")} {
		phrase = strings.TrimFunc(plain(phrase), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if t, ok := parsePhrase(fillerWords().ReplaceAllString(phrase, ""), above); ok {
			return t, true
		}
	}
	return timing{}, false
}

func parsePhrase(text string, above timing) (timing, bool) {
	switch every := parseInterval(text); {
	case every == day:
		return timing{days: daily}, true
	case every == 7*day:
		return timing{days: daysNamed("week")}, true
	case every > 0:
		return timing{every: every}, true
	}
	if m := daysForm().FindStringSubmatch(text); m != nil && (looksTimed(text) || m[2] == "" && len(m[1]) > len("month")) {
		at, ok := parseClock(m[2])
		return timing{days: daysNamed(m[1]), at: at % day, timed: ok}, ok || m[2] == ""
	}
	text = strings.TrimPrefix(text, "at ")
	text, isDaily := strings.CutSuffix(strings.Replace(text, " every day", " daily", 1), " daily")
	if isDaily {
		above.days = daily
	}
	at, ok := parseClock(text)
	// A number alone, such as 1 or 2.10, numbers a section.
	return timing{days: cmp.Or(above.days, daily), at: at % day, timed: true}, ok && strings.Trim(text, "0123456789.") != ""
}

func daysNamed(word string) days {
	switch word {
	case "daily", "day", "天", "日":
		return daily
	case "weekly", "week", "周", "星期":
		word = "monday"
	case "monthly", "month", "月":
		return days{"monthly", "1 * *"}
	case "weekday", "工作日":
		return days{"weekdays", "* * 1-5"}
	case "weekend", "周末":
		return days{"weekends", "* * 0,6"}
	}
	for n, chinese := range []string{"日", "一", "二", "三", "四", "五", "六"} {
		if name := strings.ToLower(time.Weekday(n).String()); word == name || strings.HasSuffix(word, chinese) {
			return days{name, fmt.Sprintf("* * %d", n)}
		}
	}
	return daysNamed("sunday") // 星期天
}

// parseInterval gives 0 for text that is none, or is over a year.
func parseInterval(text string) time.Duration {
	if text == "hourly" {
		return time.Hour
	}
	m := intervalForm().FindStringSubmatch(text)
	if m == nil {
		return 0
	}
	var unit time.Duration
	switch m[2] {
	case "s", "sec", "secs", "second", "seconds", "秒", "秒钟":
		unit = time.Second
	case "m", "min", "mins", "minute", "minutes", "分", "分钟", "分鐘":
		unit = time.Minute
	case "h", "hr", "hrs", "hour", "hours", "小时", "小時":
		unit = time.Hour
	case "d", "day", "days", "天", "日":
		unit = day
	case "week", "weeks", "周", "星期":
		unit = 7 * day
	}
	if every := count(strings.TrimSpace(m[1])) * float64(unit); every <= float64(366*day) {
		return time.Duration(every).Truncate(time.Second)
	}
	return 0
}

// count reads a number in digits or words, and gives 0 for anything else.
func count(word string) float64 {
	words := map[string]float64{
		"": 1, "half": 0.5, "half an": 0.5, "other": 2, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6,
		"seven": 7, "eight": 8, "nine": 9, "ten": 10, "twelve": 12, "fifteen": 15, "twenty": 20, "thirty": 30,
		"半": 0.5, "一": 1, "二": 2, "两": 2, "三": 3, "四": 4, "五": 5, "六": 6, "七": 7, "八": 8, "九": 9,
	}
	if tens, ones, ok := strings.Cut(word, "十"); ok {
		return 10*words[tens] + words[cmp.Or(ones, "零")]
	}
	if n, err := strconv.ParseFloat(word, 64); err == nil {
		return n
	}
	return words[word]
}
