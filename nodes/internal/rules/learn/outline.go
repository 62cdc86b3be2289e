package learn

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/myelin/myelin/nodes/internal/rules"
)

// A token is a number, a word, or one character of anything else, including the
// scripts that put no spaces between words.
var token = regexp.MustCompile(`(?s)\d+(?:\.\d+)?|[^\P{L}\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]+|.`)

// A span is a run of an event's tokens that was copied into an argument.
type span struct{ from, to int }

// An outline is one case with its copied values taken out. Cases whose outlines
// are the same differ only in those values.
type outline struct {
	tokens []string
	spans  []span // in the order of the text
	kwargs any    // with a phrase for each string or number
}

// A phrase is an argument as fixed text and copied values.
type phrase struct {
	parts  []part
	number bool
}

// A part is fixed text, or if it has none, the value of a span.
type part struct {
	text string
	span span
}

func outlineOf(c Case) *outline {
	o := &outline{tokens: token.FindAllString(c.Text, -1)}
	o.kwargs = mapLeaves(c.Commands[0].Kwargs, func(leaf any) any {
		switch leaf := leaf.(type) {
		case string:
			return phrase{parts: o.trace(token.FindAllString(leaf, -1))}
		case json.Number:
			return phrase{parts: o.trace(token.FindAllString(leaf.String(), -1)), number: true}
		}
		return leaf
	})
	slices.SortFunc(o.spans, func(a, b span) int { return a.from - b.from })
	return o
}

// trace finds the longest run of an argument's tokens in the event, and then
// does the same on either side of it.
func (o *outline) trace(argument []string) []part {
	if len(argument) == 0 {
		return nil
	}
	at, best := o.longestRun(argument)
	if best.to == best.from {
		return []part{{text: strings.Join(argument, "")}}
	}
	if !slices.Contains(o.spans, best) {
		o.spans = append(o.spans, best)
	}
	return slices.Concat(o.trace(argument[:at]), []part{{span: best}}, o.trace(argument[at+best.to-best.from:]))
}

// longestRun prefers tokens that are not taken, so that "2 by 2" is two values.
// Only a whole argument may begin or end with punctuation.
func (o *outline) longestRun(argument []string) (at int, best span) {
	taken := make([]bool, len(o.tokens))
	for _, s := range o.spans {
		for i := s.from; i < s.to; i++ {
			taken[i] = true
		}
	}
	for i := range argument {
		for from := range o.tokens {
			for n := 1; i+n <= len(argument) && from+n <= len(o.tokens) && !taken[from+n-1] && argument[i+n-1] == o.tokens[from+n-1]; n++ {
				if n > best.to-best.from && (n > 1 && n == len(argument) || isWord(argument[i]) && isWord(argument[i+n-1])) {
					at, best = i, span{from, from + n}
				}
			}
		}
	}
	for _, s := range o.spans {
		if best.to-best.from < len(argument) && slices.Equal(argument, o.tokens[s.from:s.to]) {
			return 0, s
		}
	}
	return at, best
}

func isWord(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

func (o *outline) value(s span) string { return strings.Join(o.tokens[s.from:s.to], "") }

// fixed returns the text before each span and after the last, with no full stop.
func (o *outline) fixed() (texts []string) {
	from := 0
	for _, s := range o.spans {
		texts, from = append(texts, o.value(span{from, s.from})), s.to
	}
	return append(texts, strings.TrimRight(o.value(span{from, len(o.tokens)}), ".!"))
}

// arguments returns templated arguments. names holds each span's group, or ""
// for a span that stays as it is.
func (o *outline) arguments(names []string) map[string]any {
	kwargs, _ := mapLeaves(o.kwargs, func(leaf any) any {
		p, ok := leaf.(phrase)
		if !ok {
			return leaf
		}
		var template string
		for _, part := range p.parts {
			if part.text != "" {
				template += literal(part.text)
			} else if name := names[slices.Index(o.spans, part.span)]; name != "" {
				template += reference(name)
			} else {
				template += literal(o.value(part.span))
			}
		}
		switch {
		case !p.number:
			return template
		case references.MatchString(template):
			return rules.Number(template)
		}
		return json.Number(template)
	}).(map[string]any)
	return kwargs
}

// mapLeaves copies a JSON value. Keys go in order, so that like cases are traced alike.
func mapLeaves(v any, f func(any) any) any {
	switch v := v.(type) {
	case map[string]any:
		out := make(map[string]any, len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			out[key] = mapLeaves(v[key], f)
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = mapLeaves(item, f)
		}
		return out
	}
	return f(v)
}
