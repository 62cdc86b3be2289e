package learn

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/myelin/myelin/nodes/internal/rules"
)

const neutralReply = "Done."

// confirmation returns the template that gives the recorded reply of every case,
// or a neutral reply if there is none.
func confirmation(rule rules.Learned, evidence []Case) string {
	pattern := regexp.MustCompile("(?i)" + rules.Plain(rule.Pattern)) // as the rule has compiled it
	for _, from := range latest(evidence) {
		if len(from.Replies) != 1 {
			break
		}
		rule.Confirm = templateOf(from.Replies[0], pattern, from.Text)
		// A number that the event did not give is a count or a date, and will go stale.
		if strings.ContainsFunc(references.ReplaceAllString(rule.Confirm, ""), unicode.IsDigit) {
			continue
		}
		set, err := rule.Compile()
		if err == nil && every(evidence, func(c Case) bool {
			action, _, err := set.Answer(c.scope(), 0, nil)
			return err == nil && slices.Equal(c.Replies, []string{action.Confirm})
		}) {
			return rule.Confirm
		}
	}
	return neutralReply
}

// templateOf puts a reference to its group wherever reply repeats a value of text.
func templateOf(reply string, pattern *regexp.Regexp, text string) string {
	var template strings.Builder
	values := pattern.FindStringSubmatch(text)
	for rest := token.FindAllString(reply, -1); len(rest) > 0; {
		piece, longest := literal(rest[0]), 0
		for i, name := range pattern.SubexpNames() {
			value := token.FindAllString(values[i], -1)
			if name != "" && len(value) > longest && slices.Equal(value, rest[:min(len(value), len(rest))]) {
				piece, longest = reference(name), len(value)
			}
		}
		template.WriteString(piece)
		rest = rest[max(1, longest):]
	}
	return template.String()
}
