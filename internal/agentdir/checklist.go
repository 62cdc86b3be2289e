package agentdir

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A checklist is read for each turn, so its size and its headings and tasks are bounded.
const (
	maxChecklist = 64 << 10
	maxEntries   = 300
)

// A role says what the entries under a heading are.
type role int

const (
	toDo role = iota
	// guidance goes with each check, and starts none.
	guidance
	// example and finished entries are left out. The first end where a template invites the real ones.
	example
	finished
)

// A scope is a heading, or a line that serves as one, and what it says of the entries under it.
type scope struct {
	level, line int
	// heading is the nearest one that gave a time.
	heading string
	timing  timing
	role    role
}

// roleWords are what a heading says, alone or beside a time, when its entries are not to be done.
var roleWords = map[role]func() *regexp.Regexp{
	finished: lazily(`^(?:recently |already |currently )?(?:completed?|done|finished|archived?|history|old|cancell?ed|paused|disabled|inactive|suspended|off|on hold|someday|backlog|ideas|do not run|don't run|已?完成|已?归档|已?暂停|已?停用|已?禁用|已取消|历史)(?: (?:today|this week|recently))?$`),
	example:  lazily(`^(?:examples?|samples?|for example|e g|templates?|示例|例子|例如|样例|模板)$`),
	guidance: lazily(`^(?:instructions|notes?|rules|guidelines|principles|tips|usage|format|how it works|how to use|说明|使用说明|注意事项|规则|备注)$`),
}

var (
	roleFillers = lazily(`\b(?:tasks?|items?|checks?|heartbeat)\b|的?任务|[^\pL']+`)
	// aboutFile matches what a template says of itself, which is no task.
	aboutFile = lazily(`\b(?:this|the) (?:file|checklist|list) (?:is|has|contains|lists|holds|defines|empty|will|can|tells|controls)\b|\b(?:use|edit|keep|leave|reads?) this file\b|` +
		`^[\W_]*(?:heartbeat\.md|none|empty|nothing(?: yet)?|no (?:\w+ )?tasks?(?: \w+)?|暂无\pL*|无)[\W_]*$|^[\W_]*last (?:updated|modified|edited)\b|[本此该]文件|这个文件|^>|^</?\w+[^>]*>$|^!\[`)
	// invitation matches the line of a template after which its user writes.
	invitation = lazily(`\b(?:add|put|write|list|move)\b.*\b(?:tasks?|items?|checks?|reminders?)\b.*\b(?:below|here)\b|在(?:下[方面]|此|这里).*添加`)
	// replyRule matches a sentence that says how to answer.
	replyRule = lazily(`^\W*(?:if|when|otherwise|else|reply|respond|answer|always|如果|若|否则).*(?:heartbeat_ok|no_reply)`)
)

func roleOf(heading string) role {
	if isStruck(heading) {
		return finished
	}
	for _, part := range separator().Split(spoken(heading), -1) {
		words := plain(roleFillers().ReplaceAllString(part, " "))
		for role, form := range roleWords {
			if form().MatchString(words) {
				return role
			}
		}
	}
	return toDo
}

// A planner sorts the entries of heartbeat.md into checks.
type planner struct {
	*folder
	file   string
	hours  Hours
	scopes []scope
	checks []Check
	notes  []string
	// preface is the prose before the first section, which may be a task or only describe the file.
	preface []entry
	// intro is a line that leads in the list below it, and introduced the checks that have it.
	intro      *entry
	introduced []string
	// reported holds the lines whose time has been found wanting.
	reported map[int]bool
}

func (f *folder) checklist(hours Hours) ([]Check, error) {
	p := &planner{folder: f, file: f.find(heartbeatFile), hours: hours, reported: map[int]bool{}}
	text, _, err := f.optional(p.file)
	if err != nil {
		return nil, err
	}
	if len(text) > maxChecklist {
		f.untimed = append(f.untimed, fmt.Sprintf("%s: nothing runs, because the file is over %d KB; shorten it, and keep long texts under knowledge/", p.file, maxChecklist>>10))
		return nil, nil
	}
	all := entries(text)
	if all = slices.DeleteFunc(all, func(e entry) bool { return e.code }); len(all) > maxEntries {
		f.untimed = append(f.untimed, fmt.Sprintf("%s:%d: nothing runs, because there are over %d headings and tasks; keep fewer", p.file, all[maxEntries].line, maxEntries))
		return nil, nil
	}
	p.scopes = []scope{frontScope(text)}
	opened := false // whether anything but a title and prose has come
	for i, e := range all {
		var next entry
		if i+1 < len(all) {
			next = all[i+1]
		}
		opened = opened || e.item || e.row || e.level > 1
		p.take(e, next, opened)
	}
	p.finish()
	return p.checks, nil
}

// frontScope gives the whole file the time that its front matter names, if any.
func frontScope(text string) scope {
	front, _, _ := splitFront(text)
	fields, s := frontFields(front), scope{line: 1}
	for _, key := range []string{"timezone", "tz", "schedule", "cron", "every", "interval"} {
		if value := oneLine(fields[key]); value != "" {
			t, ok := pureTime(value)
			if !ok {
				t, ok = pureTime("every " + strings.Trim(value, `"'`))
			}
			if s.heading = key + ": " + value; !ok {
				t.unknown = value
			}
			s.timing = t.under(s.timing)
		}
	}
	if fields["enabled"] == false {
		s.role = finished
	}
	return s
}

func (p *planner) top() scope { return p.scopes[len(p.scopes)-1] }

// leave ends the scopes from a level on.
func (p *planner) leave(level int) {
	p.scopes = slices.DeleteFunc(p.scopes, func(s scope) bool { return s.level >= level })
}

func (p *planner) take(e, next entry, opened bool) {
	const itemLevel = labelLevel + 2 // and deeper with each column
	if p.leave(itemLevel + e.indent); !e.item {
		p.intro = nil
	}
	said := spoken(e.text[:min(len(e.text), 2*longestTime)])
	switch {
	case e.unclosed:
		p.warn("%s:%d: this comment or code fence has no end, so nothing below it runs; close it", p.file, e.line)
	case e.rule, !e.item && invitation().MatchString(said):
		if at := slices.IndexFunc(p.scopes, func(s scope) bool { return s.role == guidance || s.role == example }); at > 0 {
			p.scopes = p.scopes[:at]
		}
	case e.level > 0 && (aboutFile().MatchString(said) || said == "" || itemForm().MatchString(said) && !numbering().MatchString(said) && !startsWithCron(said)):
		p.leave(e.level) // some templates write their comments, and their examples, after a #
	case e.level > 0:
		p.enter(e, e.level, next)
	case e.done, e.text == "" && len(e.more) == 0:
	case e.label && e.item && next.indent >= e.indent+2:
		p.enter(e, itemLevel+e.indent, next)
	case e.label && p.isHeading(e, next):
		p.enter(e, labelLevel, next)
	case !e.item && aboutFile().MatchString(said):
	case e.label && next.item && len(e.more) == 0:
		if !endsInColon(e.text) {
			p.leave(labelLevel)
		}
		p.intro, p.introduced = &e, nil
	case p.top().role == guidance, replyRule().MatchString(said) && p.top().role == toDo && len(said) < longestTime/2:
		p.notes = append(p.notes, e.whole())
	case p.top().role != toDo:
	case !opened && !p.top().timing.isSet() && !startsWithTime(e.text):
		p.preface = append(p.preface, e)
	default:
		p.add(e)
	}
}

// isHeading tells a label such as "Daily at 8:" from one that is a task, or leads in a list.
func (p *planner) isHeading(e, next entry) bool {
	if len(e.text) > longestTime {
		return false
	}
	if _, onlyTime := pureTime(e.text); onlyTime || len(e.more) == 0 && roleOf(e.text) != toDo || roleOf(e.text) == example {
		return true
	}
	const title = 6 // words; more make a sentence
	leads := next.text != "" && next.level == 0 && len(e.more) == 0
	return leads && headingTime(e.text) != timing{} && (len(strings.Fields(e.text)) <= title || !endsInColon(e.text) || startsWithTime(e.text))
}

func (p *planner) enter(e entry, level int, next entry) {
	t, onlyTime := pureTime(e.text)
	if !onlyTime {
		t = headingTime(e.text)
	}
	// Labels have no levels, but a time of day goes under the days before it, and a zone under anything.
	if level == labelLevel && t != (timing{}) && !t.recurs() && t.unknown == "" && slices.ContainsFunc(p.scopes, func(s scope) bool {
		return s.level == labelLevel && s.role == toDo && (!t.isSet() || !s.timing.timed && s.timing.every == 0)
	}) {
		level++
	}
	if level >= labelLevel && !t.isSet() && t.zone != "" { // it holds for the rest of the section
		for i := range p.scopes {
			if p.scopes[i].level >= p.sectionLevel() {
				p.scopes[i].timing.zone = t.zone
			}
		}
		return
	}
	p.leave(level)
	s := p.top()
	s.level, s.role = level, max(s.role, roleOf(e.text))
	if s.timing = t.under(s.timing); t != (timing{}) && p.top().timing.unknown == "" {
		s.heading, s.line = e.text, e.line
	}
	if s.role == guidance && t.recurs() && onlyTime {
		s.role = toDo
	}
	p.scopes, p.intro = append(p.scopes, s), nil
	// "## Daily at 8: send me the news" is a task itself, if nothing stands under it.
	empty := next.text == "" && !next.item || next.level > 0 && next.level <= level
	if _, task, _ := strings.Cut(e.text, ": "); empty && s.role == toDo && t.isSet() && startsWithTime(e.text) && len(strings.Fields(task)) > 1 {
		p.place(e, s)
	}
}

// sectionLevel is that of the innermost real heading.
func (p *planner) sectionLevel() (level int) {
	for _, s := range p.scopes {
		if s.level < labelLevel {
			level = s.level
		}
	}
	return level
}

// add puts a task in the check of its time, which its own words may set.
func (p *planner) add(e entry) {
	s := p.top()
	own, _, _ := strings.Cut(e.whole(), "\n  - ")
	t, ignored := taskTime(own, s.timing)
	for _, part := range e.parts {
		if inner, _ := taskTime(part.text, t); startsWithTime(part.text) && inner != t && inner.unknown == "" {
			p.refuse(part.line, part.text, "it is inside another task, which does not run either")
			return
		}
	}
	if ignored != "" && s.timing.isSet() {
		p.warn("%s:%d: this task runs as under %.60q, though it says %.40q; to give it its own time, begin it with that time", p.file, e.line, s.heading, ignored)
	}
	if t != s.timing {
		s.timing, s.heading, s.line = t, e.text, e.line
	}
	p.place(e, s)
}

func (p *planner) place(e entry, s scope) {
	check, fault := s.timing.check(p.hours)
	if fault != "" {
		p.refuse(s.line, s.heading, fault)
		return
	}
	at := slices.IndexFunc(p.checks, func(c Check) bool { return c.Name == check.Name })
	if at < 0 {
		if check.Heading = s.heading; !s.timing.isSet() {
			check.Heading = "Every 30 minutes"
		}
		if at, p.checks = len(p.checks), append(p.checks, check); !check.fallsWithin(p.hours) {
			p.warn("%s:%d: %q never falls within active_hours, %s; change one of the two", p.file, e.line, check.Heading, p.hours)
		}
	}
	if p.intro != nil && !slices.Contains(p.introduced, check.Name) {
		p.checks[at].Items, p.introduced = append(p.checks[at].Items, p.intro.text), append(p.introduced, check.Name)
	}
	p.checks[at].Items = append(p.checks[at].Items, e.whole())
}

func (p *planner) refuse(line int, words, why string) {
	if !p.reported[line] {
		p.reported[line] = true
		p.untimed = append(p.untimed, fmt.Sprintf(`%s:%d: the time in %.60q cannot be kept, so its tasks never run: %s; `+
			`give each time a heading such as "Every 5 minutes", "Daily at 08:30 (Asia/Tokyo)" or the cron line "0 9 1 */3 *"`, p.file, line, words, why))
	}
}

// finish settles the preface. It is a task unless that would start a check of its own beside the timed ones.
func (p *planner) finish() {
	p.scopes, p.intro = p.scopes[:1], nil
	untimed, _ := p.top().timing.check(p.hours)
	describes := len(p.checks)+len(p.untimed) > 0 && !slices.ContainsFunc(p.checks, func(c Check) bool { return c.Name == untimed.Name })
	for _, e := range p.preface {
		if describes {
			p.notes = append(p.notes, e.whole())
			p.warn("%s:%d: this line goes with each check as a note, and starts none; if it is a task, put \"- \" before it, and if not, put \"> \"", p.file, e.line)
		} else {
			p.add(e)
		}
	}
	for i := range p.checks {
		p.checks[i].Notes = p.notes
	}
	if len(p.checks)+len(p.untimed) == 0 && len(p.notes) > 0 {
		p.warn("%s: it has instructions and no task, so nothing runs; list tasks under a heading such as \"## Hourly\"", p.file)
	}
}
