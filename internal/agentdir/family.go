package agentdir

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Family is the configs of all agents, by id.
type Family map[string]Config

// ReadFamily reads every config in root. A broken folder gets the zero Config.
func ReadFamily(root string) Family {
	family := Family{}
	for _, id := range IDs(root) {
		family[id], _ = LoadConfig(root, id) // Load reports what is broken
	}
	return family
}

// Ancestors lists the agents above id, nearest first. It never holds id itself.
func (f Family) Ancestors(id string) []string {
	var above []string
	for at := f[id].ParentID; f.has(at) && at != id && !slices.Contains(above, at); at = f[at].ParentID {
		above = append(above, at)
	}
	return above
}

// Children lists the agents whose parent is id, sorted.
func (f Family) Children(id string) []string {
	var children []string
	for child, config := range f {
		if id != "" && child != id && config.ParentID == id {
			children = append(children, child)
		}
	}
	slices.Sort(children)
	return children
}

// Related reports whether both agents exist, and one is the other's parent.
func (f Family) Related(a, b string) bool {
	return a != b && f.has(a) && f.has(b) && (f[a].ParentID == b || f[b].ParentID == a)
}

func (f Family) has(id string) bool {
	_, ok := f[id]
	return ok
}

// Warnings say what id's config names that is not there. The channels are those that exist.
func (f Family) Warnings(id string, channels []string) []string {
	var warnings []string
	if parent := f[id].ParentID; parent != "" && !f.has(parent) {
		others := slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(other string) bool { return other == id })
		warnings = append(warnings, fmt.Sprintf("%s: parent %q does not exist; %s",
			configFile, parent, suggest(parent, others, "create that agent, or remove parent_id")))
	}
	if line := append([]string{id}, f.Ancestors(id)...); id != "" && f[line[len(line)-1]].ParentID == id {
		warnings = append(warnings, fmt.Sprintf("%s: the parents form a cycle, %s -> %s; remove parent_id from one of them",
			configFile, strings.Join(line, " -> "), id))
	}
	for _, channel := range f[id].Gateway.Channels {
		if !slices.Contains(channels, channel) {
			warnings = append(warnings, fmt.Sprintf("%s: unknown channel %q brings no messages; %s",
				configFile, channel, suggest(channel, channels, "add an app of that name, or remove it from gateway.channels")))
		}
	}
	return warnings
}
