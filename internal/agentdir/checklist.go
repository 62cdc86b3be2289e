package agentdir

import (
	"slices"
	"strings"
	"time"
)

// usual is the time of items under no timed heading.
var usual = timing{every: 30 * time.Minute}

// A scope is a heading, and the time that its items have.
type scope struct {
	level   int
	heading string
	timing  timing
}

func (f *folder) checklist(hours Hours) ([]Check, error) {
	file := f.find(heartbeatFile)
	text, _, err := f.optional(file)
	if err != nil {
		return nil, err
	}
	var checks []Check
	index := map[string]int{}
	scopes := []scope{{heading: "Every 30 minutes", timing: usual}}
	for _, b := range tasks(text) {
		if b.level > 0 {
			scopes = slices.DeleteFunc(scopes, func(s scope) bool { return s.level >= b.level })
			above := scopes[len(scopes)-1]
			if t, ok := parseTiming(b.text, above.timing); ok {
				scopes = append(scopes, scope{b.level, b.text, t})
			} else if looksTimed(b.text) {
				f.warn(`%s:%d: the time %.60q is not understood, so its items run as under %q; write one such as "Every 5 minutes" or "Daily at 08:30"`,
					file, b.line, b.text, above.heading)
			}
			continue
		}
		in := scopes[len(scopes)-1]
		check, runs := in.timing.check(hours)
		if _, known := index[check.Name]; !known {
			check.Heading, index[check.Name] = in.heading, len(checks)
			checks = append(checks, check)
			if !runs {
				f.warn("%s:%d: %q never falls within active_hours, %s; change one of the two", file, b.line, in.heading, hours)
			}
		}
		same := &checks[index[check.Name]]
		same.Items = append(same.Items, b.text)
	}
	return checks, nil
}

// tasks gives the headings, and the items that are still to do. What is
// indented under an item is part of it, and goes with it when it is ticked.
func tasks(text string) []block {
	var found []block
	var item block
	var lines []string
	finish := func() {
		if first, done := unbox(item.text); item.item && !done {
			item.text = strings.TrimSpace(first + strings.Join(lines, ""))
			if item.text != "" {
				found = append(found, item)
			}
		}
		item, lines = block{}, nil
	}
	ticked := -1 // the indent of a ticked item within the current one
	for b := range blocks(text) {
		if ticked >= 0 && b.indent > ticked && b.level == 0 {
			continue
		}
		ticked = -1
		switch rest, done := unbox(b.text); {
		case b.level > 0:
			finish()
			found = append(found, b)
		case !item.item || b.indent < item.indent+2:
			finish()
			item = b
		case !b.item:
			lines = append(lines, " "+b.text)
		case done:
			ticked = b.indent
		case rest != "":
			lines = append(lines, "\n  - "+rest)
		}
	}
	finish()
	return found
}

func unbox(item string) (text string, ticked bool) {
	for _, box := range []string{"[ ]", "[]", "[x]", "[X]"} {
		if rest, ok := strings.CutPrefix(item, box); ok && !strings.HasPrefix(rest, "(") {
			return strings.TrimSpace(rest), strings.EqualFold(box, "[x]")
		}
	}
	return item, false
}
