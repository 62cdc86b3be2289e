package agents

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/topology"
)

// mostActions bounds what one plan can set off.
const mostActions = 4

// replyArguments leaves out where a reply goes, which is not the model's to say.
const replyArguments = `{"type":"object","properties":{"text":{"type":"string","minLength":1,"description":"what to say"}},"required":["text"]}`

// A menu is the commands that a model may choose from.
type menu []tool.Spec

// newMenu offers the reply command first, if there is one, and no other way to speak.
func newMenu(tools tool.Set, reply string) (m menu) {
	if tools[reply] != nil {
		m = menu{{Name: reply, Help: "Says something to the user.", Schema: json.RawMessage(replyArguments)}}
	}
	for _, name := range tools.Names() {
		if !tools.Replies(name) && !tools.Notifies(name) {
			m = append(m, tools[name].Spec())
		}
	}
	return m
}

// without leaves a command out, unless it is the reply or the only one.
func (m menu) without(command, reply string) menu {
	if len(m) == 1 || command == reply {
		return m
	}
	return slices.DeleteFunc(slices.Clone(m), func(spec tool.Spec) bool { return spec.Name == command })
}

// schema describes a list of actions, each valid for one of the commands. It is
// written as text because a model writes the fields in the schema's order.
func (m menu) schema(most int) (*topology.Schema, error) {
	choices := make([]string, len(m))
	for i, spec := range m {
		arguments := spec.Schema
		if len(arguments) == 0 {
			arguments = json.RawMessage(`{"type":"object"}`)
		}
		name, _ := json.Marshal(spec.Name) // a string always encodes
		choices[i] = fmt.Sprintf(`{"type":"object","properties":{"command":{"enum":[%s]},"kwargs":%s,"continue":{"type":"boolean"}},"required":["command","kwargs"]}`,
			name, arguments)
	}
	return topology.ParseSchema(fmt.Appendf(nil,
		`{"type":"object","properties":{"actions":{"type":"array","minItems":1,"maxItems":%d,"items":{"anyOf":[%s]}}},"required":["actions"]}`,
		most, strings.Join(choices, ",")))
}

// String lists the commands and their arguments for a prompt.
func (m menu) String() string {
	var b bytes.Buffer
	for _, spec := range m {
		var arguments struct {
			Properties map[string]struct{ Description string }
			Required   []string
		}
		_ = json.Unmarshal(spec.Schema, &arguments) // a schema of another shape is merely not spelled out
		fmt.Fprintf(&b, "%s: %s\n", spec.Name, spec.Help)
		for _, name := range slices.Sorted(maps.Keys(arguments.Properties)) {
			need := " (optional)"
			if slices.Contains(arguments.Required, name) {
				need = ""
			}
			fmt.Fprintf(&b, "  %s%s: %s\n", name, need, arguments.Properties[name].Description)
		}
	}
	return b.String()
}
