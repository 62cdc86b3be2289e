package tool

import (
	"encoding/json"
	"slices"
	"strings"
)

// Replies reports whether one of a set of apps' commands answers in a
// conversation: it is APP.send, takes text and session_id, and needs no more.
func (s Set) Replies(name string) bool {
	return strings.HasSuffix(name, ".send") && s.takesOnly(name, "text", "session_id")
}

// Notifies reports whether one of a set of apps' commands passes on the circuit's
// notices: it is APP.notify, takes text, and needs no more.
func (s Set) Notifies(name string) bool {
	return strings.HasSuffix(name, ".notify") && s.takesOnly(name, "text")
}

// takesOnly reports whether a call with just these arguments fits a tool.
func (s Set) takesOnly(name string, args ...string) bool {
	if s[name] == nil {
		return false
	}
	var schema struct {
		Properties map[string]json.RawMessage
		Required   []string
	}
	_ = json.Unmarshal(s[name].Spec().Schema, &schema) // a tool with no schema takes anything
	unknown := func(arg string) bool { return schema.Properties != nil && schema.Properties[arg] == nil }
	missing := func(arg string) bool { return !slices.Contains(args, arg) }
	return !slices.ContainsFunc(args, unknown) && !slices.ContainsFunc(schema.Required, missing)
}
