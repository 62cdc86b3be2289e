package provider

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnswerText(t *testing.T) {
	const (
		object = `{"type":"object"}`
		quoted = `{"a":"x</think>y"}`
	)
	for name, tc := range map[string]struct{ content, thinking, schema, want string }{
		"think block":           {"<think>hm</think>\n\nhi", "", "", "hi"},
		"lone closing tag":      {"hm {\n</think>hi", "", "", "hi"},
		"unclosed block":        {"<think>hm", "", "", ""},
		"tags as a subject":     {"Use <think> and </think>.", "", "", "Use <think> and </think>."},
		"tag in JSON":           {quoted, "", "", quoted},
		"tag in fenced JSON":    {"```json\n" + quoted + "\n```", "", object, quoted},
		"tag before and in":     {`maybe {"a":1}</think>` + quoted, "", object, quoted},
		"fence without schema":  {"```\n{}\n```", "", "", "```\n{}\n```"},
		"fence in JSON":         {"{\"a\":\"```1```\"}", "", object, "{\"a\":\"```1```\"}"},
		"fenced scalar":         {"```json\n7\n```", "", `{"type":"integer"}`, "7"},
		"prose":                 {`Here {it} is: {"a":{"b":1}} as in [1].`, "", object, `{"a":{"b":1}}`},
		"array":                 {`So: [{"a":1}] {}`, "", `{"type":"array"}`, `[{"a":1}]`},
		"broken JSON stays":     {`{"a":{"b":1},}`, "", object, `{"a":{"b":1},}`},
		"answer in thinking":    {"", `{"a":0}? No: {"a":1}`, object, `{"a":1}`},
		"only reasoning":        {"", "hm", object, ""},
		"thinking is not prose": {"", `{"a":1}`, "", ""},
	} {
		assert.Equal(t, tc.want, answerText(tc.content, tc.thinking, json.RawMessage(tc.schema)), name)
	}
}
