package learn

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/myelin/myelin/nodes"
	"github.com/myelin/myelin/nodes/internal/rules"
)

const (
	// leastEvidence is how many events, with different values, a rule must reproduce.
	leastEvidence = 3
	// mostEvidence is how many are quoted, in the file or to a model.
	mostEvidence = 8
	// leastFixed is counted in bytes of letters, so that a Chinese character weighs three.
	leastFixed = 6
)

var errUnexplained = errors.New("it reproduces fewer than three events with different values")

// A verdict is what one recorded event says of a rule.
type verdict int

const (
	unmatched verdict = iota
	reproduced
	failed // the rule's command was run, and failed
	contradicted
)

func judge(rule rules.Set, c Case) verdict {
	action, ok, err := rule.Answer(c.scope(), 0, nil)
	switch {
	case !ok:
		return unmatched
	case err != nil || len(c.Commands) == 0 || c.Commands[0].Command != action.Command || canonical(c.Commands[0].Kwargs) != canonical(action.Kwargs):
		return contradicted
	case c.Commands[0].Status != nodes.Done:
		return failed
	case len(c.Commands) > 1:
		return contradicted
	}
	return reproduced
}

// prove returns the rule with its evidence and its reply, or why it may not go
// live. Only candidates count for it, but all of history counts against it.
func prove(rule rules.Learned, candidates, history []Case) (rules.Learned, error) {
	set, err := rule.Compile()
	if err != nil {
		return rule, err
	}
	evidence := slices.DeleteFunc(slices.Clone(candidates), func(c Case) bool { return judge(set, c) != reproduced })
	if distinct(evidence) < leastEvidence {
		return rule, errUnexplained
	}
	if tree, err := syntax.Parse(rule.Pattern, syntax.Perl); err != nil || fixedLetters(tree) < leastFixed {
		return rule, errors.New("it has too little fixed text")
	}
	for _, c := range history {
		if v := judge(set, c); v == failed || v == contradicted {
			return rule, fmt.Errorf("it would also catch %s, which ended otherwise", c.Event.Path)
		}
	}
	rule.Confirm = confirmation(rule, evidence)
	for _, c := range latest(evidence) {
		rule.Origin.Evidence = append(rule.Origin.Evidence, c.Text)
	}
	return rule, nil
}

func latest(cases []Case) []Case { return cases[max(0, len(cases)-mostEvidence):] }

// fixedLetters weighs the letters that any match of a pattern must spell out.
func fixedLetters(re *syntax.Regexp) (n int) {
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			if unicode.IsLetter(r) {
				n += utf8.RuneLen(r)
			}
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, sub := range re.Sub {
			n += fixedLetters(sub)
		}
	case syntax.OpAlternate:
		n = fixedLetters(re.Sub[0])
		for _, sub := range re.Sub[1:] {
			n = min(n, fixedLetters(sub))
		}
	default: // it may be absent, or stands for many characters
	}
	return n
}
