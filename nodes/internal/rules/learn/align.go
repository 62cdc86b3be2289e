package learn

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/myelin/myelin/nodes/internal/rules"
)

var references = regexp.MustCompile(`\{\{ *\.groups\.\w+ *\}\}`)

func reference(group string) string { return "{{.groups." + group + "}}" }

// literal returns the template that gives text.
func literal(text string) string { return strings.ReplaceAll(text, "{", `{{"{"}}`) }

func groupName(i int) string { return fmt.Sprintf("value%d", i+1) }

// shape is the same for procedures that differ only in values copied from their texts.
func shape(c Case) string {
	o := outlineOf(c)
	names := make([]string, len(o.spans))
	for i := range names {
		names[i] = groupName(i)
	}
	return canonical([]any{c.Type, c.Commands[0].Command, strings.ToLower(canonical(o.fixed())), o.arguments(names)})
}

// align proposes the rule for procedures of one shape. A value that never varied
// stays fixed, since nothing shows what else could stand there.
func align(cases []Case) rules.Learned {
	first := outlineOf(cases[0])
	values := make([][]string, len(first.spans))
	for _, c := range cases {
		o := outlineOf(c)
		for i, s := range o.spans {
			values[i] = append(values[i], o.value(s))
		}
	}
	fixed, names, groups := first.fixed(), make([]string, len(values)), 0
	pattern, stop := regexp.QuoteMeta(fixed[0]), "[.!]*"
	for i, seen := range values {
		if every(seen, func(v string) bool { return v == seen[0] }) {
			pattern += regexp.QuoteMeta(seen[0])
		} else {
			names[i], groups = groupName(groups), groups+1
			pattern += fmt.Sprintf("(?P<%s>%s)", names[i], class(seen))
		}
		pattern += regexp.QuoteMeta(fixed[i+1])
		if i == len(values)-1 && fixed[i+1] == "" && !every(seen, func(v string) bool { return strings.TrimRight(v, ".!") == v }) {
			stop = "" // the full stop is part of the value
		}
	}
	return rules.Learned{
		Pattern: "^" + pattern + stop + "$", Type: cases[0].Type, Command: cases[0].Commands[0].Command,
		Kwargs: first.arguments(names), Origin: rules.Origin{By: "alignment"},
	}
}

// classes are what a group may match, narrowest first.
var classes = []string{`\d+`, `\d+(?:\.\d+)?`, `\d+(?:\.\d+)? ?\pL+`, `\d.*?`, `.+?`}

func class(values []string) string {
	for _, class := range classes {
		if every(values, regexp.MustCompile("^"+class+"$").MatchString) {
			return class
		}
	}
	return `(?s:.+?)`
}

func every[T any](all []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(all, func(v T) bool { return !holds(v) })
}
