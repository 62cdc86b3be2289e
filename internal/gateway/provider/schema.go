package provider

import (
	"bytes"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// maxInlined stops definitions that each use the next twice from filling memory.
const maxInlined = 1000

// A member is one entry of a JSON object or array. Schemas are read as lists of
// them, because a model writes properties in the order in which they stand.
type member struct {
	key   string
	value json.RawMessage
}

// membersOf gives nothing for a value that is not an object or an array.
func membersOf(value json.RawMessage) (members []member, opener json.Delim) {
	d := json.NewDecoder(bytes.NewReader(value))
	first, _ := d.Token()
	opener, _ = first.(json.Delim)
	for opener != 0 && d.More() {
		m := member{key: strconv.Itoa(len(members))}
		if opener == '{' {
			key, _ := d.Token()
			m.key, _ = key.(string)
		}
		if d.Decode(&m.value) != nil {
			break
		}
		members = append(members, m)
	}
	return members, opener
}

func valueOf(members []member, key string) json.RawMessage {
	if at := slices.IndexFunc(members, func(m member) bool { return m.key == key }); at >= 0 {
		return members[at].value
	}
	return nil
}

func joined(members []member, opener json.Delim) json.RawMessage {
	out := []byte{byte(opener)}
	for i, m := range members {
		if i > 0 {
			out = append(out, ',')
		}
		if opener == '{' {
			out = append(append(out, quoted(m.key)...), ':')
		}
		out = append(out, m.value...)
	}
	if opener == '{' {
		return append(out, '}')
	}
	return append(out, ']')
}

// mapSubschemas replaces each schema that a keyword holds, and leaves data alone.
func mapSubschemas(keyword member, change func(json.RawMessage) json.RawMessage) json.RawMessage {
	inner, opener := membersOf(keyword.value)
	switch keyword.key {
	case "items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames":
		if opener != '[' {
			return change(keyword.value)
		}
	case "properties", "patternProperties", "$defs", "definitions", "anyOf", "oneOf", "allOf", "prefixItems":
	default:
		return keyword.value
	}
	if opener == 0 {
		return keyword.value
	}
	for i := range inner {
		inner[i].value = change(inner[i].value)
	}
	return joined(inner, opener)
}

// inlineRefs replaces each $ref by its target. One that leads back to itself or
// out of the schema allows anything, which the caller's validation makes up for.
func inlineRefs(schema json.RawMessage) json.RawMessage {
	return (&inliner{root: schema}).inline(schema, []string{"#"})
}

type inliner struct {
	root  json.RawMessage
	count int
}

func (n *inliner) inline(schema json.RawMessage, within []string) json.RawMessage {
	members, opener := membersOf(schema)
	if opener != '{' {
		return schema
	}
	var out []member
	for _, m := range members {
		if m.key != "$ref" && m.key != "$defs" && m.key != "definitions" {
			out = append(out, member{m.key, mapSubschemas(m, func(sub json.RawMessage) json.RawMessage { return n.inline(sub, within) })})
		}
	}
	var ref string
	if json.Unmarshal(valueOf(members, "$ref"), &ref) == nil && !slices.Contains(within, ref) && n.count < maxInlined {
		n.count++
		target, _ := membersOf(n.inline(n.find(ref), append(slices.Clip(within), ref)))
		for _, m := range target {
			if valueOf(out, m.key) == nil {
				out = append(out, m)
			}
		}
	}
	return joined(out, '{')
}

func (n *inliner) find(ref string) json.RawMessage {
	path, local := strings.CutPrefix(ref, "#/")
	path, err := url.PathUnescape(path)
	if !local || err != nil {
		return nil
	}
	at := n.root
	for key := range strings.SplitSeq(path, "/") {
		members, _ := membersOf(at)
		at = valueOf(members, strings.NewReplacer("~1", "/", "~0", "~").Replace(key))
	}
	return at
}

// isClosed reports whether every object names its properties. Anthropic
// enforces no other kind, and would make a free object an empty one.
func isClosed(schema json.RawMessage) bool {
	members, _ := membersOf(schema)
	more := string(valueOf(members, "additionalProperties"))
	properties, _ := membersOf(valueOf(members, "properties"))
	closed := more == "false" || (more == "" && (len(properties) > 0 || !bytes.Contains(valueOf(members, "type"), []byte(`"object"`))))
	for _, m := range members {
		mapSubschemas(m, func(sub json.RawMessage) json.RawMessage {
			closed = closed && isClosed(sub)
			return sub
		})
	}
	return closed
}

func rootType(schema json.RawMessage) string {
	var root struct{ Type string }
	_ = json.Unmarshal(schema, &root) // A list of types, or none, names no one type.
	return root.Type
}
