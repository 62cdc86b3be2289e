package topology

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// alike sorts the positions of texts into groups. A text joins the first group
// whose first text has at least that Similarity to it.
func alike(texts []string, least float64) []any {
	var groups []any
	var firsts []map[string]bool
	for at, text := range texts {
		these := terms(text)
		i := slices.IndexFunc(firsts, func(those map[string]bool) bool {
			shared := sharedTerms(these, those)
			return shared > 0 && 2*float64(shared)/float64(len(these)+len(those)) >= least
		})
		if i < 0 {
			groups, firsts = append(groups, []any{at}), append(firsts, these)
		} else {
			groups[i] = append(groups[i].([]any), at)
		}
	}
	return append([]any{}, groups...)
}

// coverage is the share of a text's words that its source has too.
func coverage(text, source string) float64 {
	these := terms(text)
	return float64(sharedTerms(these, terms(source))) / float64(max(1, len(these)))
}

func sharedTerms(these, those map[string]bool) (n int) {
	for term := range these {
		if those[term] {
			n++
		}
	}
	return n
}

// mentions returns the phrases that a text has as whole words, in any case.
func mentions(text string, phrases []string) []any {
	found, words := []any{}, spaced(text)
	for _, phrase := range phrases {
		if wanted := spaced(phrase); strings.TrimSpace(wanted) != "" && strings.Contains(words, wanted) {
			found = append(found, phrase)
		}
	}
	return found
}

// spaced puts one space round each word, and round each character of a script that has none.
func spaced(text string) string {
	var b strings.Builder
	for _, r := range strings.ToLower(text) {
		if unspaced(r) {
			b.WriteString(" " + string(r) + " ")
		} else {
			b.WriteRune(r)
		}
	}
	return " " + strings.Join(strings.FieldsFunc(b.String(), separates), " ") + " "
}

// excerpt gives at most so many characters: whole sentences if they fill a third
// of that, and else whole words and an ellipsis.
func excerpt(text string, most int) string {
	all := []rune(strings.TrimSpace(text))
	if len(all) <= most {
		return string(all)
	}
	for end := most; end > most/3; end-- {
		if strings.ContainsRune("。！？", all[end-1]) || strings.ContainsRune(".!?", all[end-1]) && unicode.IsSpace(all[end]) {
			return string(all[:end])
		}
	}
	if most < 1 {
		return ""
	}
	start := string(all[:most-1])
	if at := strings.LastIndexFunc(start, unicode.IsSpace); at > len(start)/3 {
		start = strings.TrimSpace(start[:at])
	}
	return start + "…"
}

// domain is a link's host without "www.", or "" if it has none.
func domain(link string) string {
	u, err := url.Parse(strings.TrimSpace(link))
	if err != nil {
		return ""
	}
	return strings.TrimPrefix(strings.TrimSuffix(strings.ToLower(u.Hostname()), "."), "www.")
}

func findAll(text, pattern string) (any, error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	found := []any{}
	for _, match := range re.FindAllString(text, -1) {
		found = append(found, match)
	}
	return found, nil
}

// extend returns a copy of an object with another's fields laid over it.
func extend(object, fields any) (any, error) {
	out := map[string]any{}
	for _, v := range []any{object, fields} {
		m, ok := v.(map[string]any)
		if !ok && v != nil {
			return nil, fmt.Errorf("it takes two objects, and was given %s", kindOf(v))
		}
		maps.Copy(out, m)
	}
	return out, nil
}
