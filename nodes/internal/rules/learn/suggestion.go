package learn

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/myelin/myelin/nodes/internal/rules"
)

// A Suggestion is a model's idea of the rule for some cases.
type Suggestion struct {
	Pattern string         `json:"pattern"`
	Kwargs  map[string]any `json:"kwargs"`
}

// rule anchors the pattern. Its templates may only name groups: anything more
// could read files, or give another value on another day.
func (s Suggestion) rule(like Case) (rules.Learned, error) {
	// Alone first, since a stray bracket could close the one that is put round it.
	if _, err := regexp.Compile(s.Pattern); err != nil {
		return rules.Learned{}, err
	}
	if strings.Contains(references.ReplaceAllString(canonical(s.Kwargs), ""), "{{") {
		return rules.Learned{}, errors.New("its arguments use more than the pattern's groups")
	}
	kwargs, _ := typedAs(s.Kwargs, like.Commands[0].Kwargs).(map[string]any)
	return rules.Learned{
		Pattern: "^(?:" + s.Pattern + ")$", Type: like.Type, Command: like.Commands[0].Command,
		Kwargs: kwargs, Origin: rules.Origin{By: "model"},
	}, nil
}

// typedAs marks the templates that stand where a number was recorded.
func typedAs(suggested, recorded any) any {
	switch v := suggested.(type) {
	case string:
		if _, ok := recorded.(json.Number); ok {
			return rules.Number(v)
		}
	case map[string]any:
		fields, _ := recorded.(map[string]any)
		for key, item := range v {
			v[key] = typedAs(item, fields[key])
		}
	case []any:
		items, _ := recorded.([]any)
		for i := range min(len(v), len(items)) {
			v[i] = typedAs(v[i], items[i])
		}
	}
	return suggested
}
