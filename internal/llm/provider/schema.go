package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// These keep definitions that use one another from filling the context.
const (
	maxInlined     = 200
	maxInlineDepth = 16
)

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

// inlineRefs replaces each $ref by its target, to the depth at which there are
// not too many. One that is deeper, or leads back to itself or out of the schema,
// allows anything, which the caller's validation makes up for.
func inlineRefs(schema json.RawMessage) json.RawMessage {
	for depth := maxInlineDepth; ; depth /= 2 {
		n := &inliner{root: schema, depth: depth}
		if inlined := n.inline(schema, []string{"#"}); n.nested < maxInlined {
			return inlined
		}
	}
}

type inliner struct {
	root json.RawMessage
	// nested counts the references that were met within another.
	depth, nested int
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
	if json.Unmarshal(valueOf(members, "$ref"), &ref) == nil && !slices.Contains(within, ref) && len(within) <= n.depth && n.nested < maxInlined {
		if len(within) > 1 {
			n.nested++
		}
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

// inWords moves each keyword but those to keep into the description, where a
// model still reads it and no server refuses it.
func inWords(members []member, keep ...string) []member {
	keep = append(keep, "description")
	description := textOf(valueOf(members, "description"))
	for _, m := range without(members, keep...) {
		description += fmt.Sprintf(" (%s: %s)", m.key, cmp.Or(textOf(m.value), string(m.value)))
	}
	if members = only(members, keep...); description == "" {
		return without(members, "description")
	}
	return with(members, "description", quoted(strings.TrimSpace(description)))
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
