package provider

import (
	"bytes"
	"encoding/json"
	"slices"
)

// portable rewrites a tool's schema in the small part of JSON Schema that all
// servers take, with its properties in order. It may allow more than the
// original, against which the caller validates.
func portable(schema json.RawMessage) json.RawMessage {
	members, _ := membersOf(inlineRefs(schema))
	return simplify(with(members, "type", quoted("object")), atRoot)
}

// A position is where a schema stands.
type position int

const (
	inside position = iota
	// optional is a property that may be left out, and so has no need of null.
	optional
	atRoot
)

func simplify(members []member, at position) json.RawMessage {
	members = foldChoices(splitTypes(members), at)
	if value := valueOf(members, "const"); value != nil {
		members = with(without(members, "const"), "enum", joined([]member{{value: value}}, '['))
	}
	if !isGiven(valueOf(members, "default")) {
		members = without(members, "default")
	}
	members = without(members, "title", "$schema", "$id", "$comment")

	kind := textOf(valueOf(members, "type"))
	if kind == "object" || kind == "" && valueOf(members, "properties") != nil {
		members = simplifyObject(members, at)
	} else {
		members = without(members, "properties", "required", "additionalProperties")
	}
	if items, opener := membersOf(valueOf(members, "items")); kind != "array" {
		members = without(members, "items")
	} else if opener == '{' {
		members = with(members, "items", simplify(items, inside))
	} else {
		members = with(members, "items", json.RawMessage("{}"))
	}
	return joined(inWords(members, "type", "properties", "required", "additionalProperties", "items", "enum", "anyOf"), '{')
}

func simplifyObject(members []member, at position) []member {
	properties, _ := membersOf(valueOf(members, "properties"))
	required, _ := membersOf(valueOf(members, "required"))
	places := map[string]position{}
	for _, property := range properties {
		places[property.key] = optional
	}
	required = slices.DeleteFunc(required, func(name member) bool {
		if places[textOf(name.value)] != optional { // it is not defined, or is named twice
			return true
		}
		places[textOf(name.value)] = inside
		return false
	})
	for i, property := range properties {
		properties[i].value = simplify(keywordsOf(property.value), places[property.key])
	}
	members = with(with(members, "type", quoted("object")), "properties", joined(properties, '{'))
	if members = without(members, "required"); len(required) > 0 {
		members = with(members, "required", joined(required, '['))
	}

	if values, opener := membersOf(valueOf(members, "additionalProperties")); opener == '{' {
		return with(members, "additionalProperties", simplify(values, inside))
	}
	// A grammar takes empty properties to mean that the object is empty.
	if valueOf(members, "additionalProperties") == nil && len(properties) == 0 && at != atRoot {
		return with(members, "additionalProperties", json.RawMessage("true"))
	}
	return members
}

// splitTypes makes a choice of a list of types.
func splitTypes(members []member) []member {
	types, opener := membersOf(valueOf(members, "type"))
	if opener != '[' {
		return members
	}
	shape := only(members, "properties", "required", "additionalProperties", "items", "enum")
	if values, opener := membersOf(valueOf(shape, "enum")); opener == '[' {
		shape = with(shape, "enum", joined(slices.DeleteFunc(values, func(v member) bool { return !isGiven(v.value) }), '['))
	}
	for i, kind := range types {
		if types[i].value = joined(with(nil, "type", kind.value), '{'); textOf(kind.value) != "null" {
			types[i].value = joined(slices.Concat(with(nil, "type", kind.value), shape), '{')
		}
	}
	members = without(members, "type", "properties", "required", "additionalProperties", "items", "enum", "oneOf")
	return with(members, "anyOf", joined(types, '['))
}

// foldChoices leaves at most an anyOf, and none beside the properties of an object.
func foldChoices(members []member, at position) []member {
	all, _ := membersOf(valueOf(members, "allOf"))
	anyOf, _ := membersOf(valueOf(members, "anyOf"))
	oneOf, _ := membersOf(valueOf(members, "oneOf"))
	choices := slices.Concat(anyOf, oneOf)
	members = without(members, "allOf", "anyOf", "oneOf")
	// Go's lists are all nullable, and an empty one says the same.
	if len(choices) > 1 && (at == optional || slices.ContainsFunc(choices, hasType("array"))) {
		choices = slices.DeleteFunc(choices, hasType("null"))
	}
	if len(choices) == 1 {
		all, choices = append(all, choices...), nil
	}
	for _, part := range all {
		members = combine(members, foldChoices(splitTypes(keywordsOf(part.value)), at))
	}
	if at == atRoot || valueOf(members, "properties") != nil {
		for _, choice := range choices {
			members = combine(members, only(foldChoices(keywordsOf(choice.value), atRoot), "properties"))
		}
		return without(members, "anyOf")
	}
	if len(choices) == 0 {
		return members
	}
	for i, choice := range choices {
		choices[i].value = simplify(keywordsOf(choice.value), inside)
	}
	return with(members, "anyOf", joined(choices, '['))
}

// combine adds the keywords of part that members lack, and unites their properties.
func combine(members, part []member) []member {
	for _, m := range part {
		own, _ := membersOf(valueOf(members, m.key))
		more, opener := membersOf(m.value)
		switch {
		case valueOf(members, m.key) == nil:
			members = with(members, m.key, m.value)
		case m.key == "required" && opener == '[':
			members = with(members, m.key, joined(append(own, more...), opener))
		case m.key == "properties" && opener == '{':
			for _, property := range more {
				// Choices may differ in one property, such as the name of their kind.
				if first := valueOf(own, property.key); first != nil && !bytes.Equal(first, property.value) {
					property.value = joined(with(nil, "anyOf", joined([]member{{value: first}, property}, '[')), '{')
				}
				own = with(own, property.key, property.value)
			}
			members = with(members, m.key, joined(own, opener))
		}
	}
	return members
}

func hasType(name string) func(member) bool {
	return func(schema member) bool { return rootType(schema.value) == name }
}

func hasProperties(schema json.RawMessage) bool {
	return len(keywordsOf(valueOf(keywordsOf(schema), "properties"))) > 0
}
