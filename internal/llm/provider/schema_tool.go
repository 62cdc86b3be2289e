package provider

import (
	"encoding/json"
	"slices"
)

// portable rewrites a tool's schema in the small part of JSON Schema that all
// servers take, with its properties in order. It may allow more than the
// original, against which the caller validates.
func portable(schema json.RawMessage) json.RawMessage {
	members, _ := membersOf(inlineRefs(schema))
	return simplify(with(members, "type", quoted("object")), true)
}

func simplify(members []member, root bool) json.RawMessage {
	members = foldChoices(splitTypes(members), root)
	if value := valueOf(members, "const"); value != nil {
		members = with(without(members, "const"), "enum", joined([]member{{value: value}}, '['))
	}
	if !isGiven(valueOf(members, "default")) {
		members = without(members, "default")
	}
	members = without(members, "title", "$schema", "$id", "$comment")

	kind := textOf(valueOf(members, "type"))
	if kind == "object" || kind == "" && valueOf(members, "properties") != nil {
		members = simplifyObject(members, root)
	} else {
		members = without(members, "properties", "required", "additionalProperties")
	}
	if items, opener := membersOf(valueOf(members, "items")); kind != "array" {
		members = without(members, "items")
	} else if opener == '{' && valueOf(members, "prefixItems") == nil {
		members = with(members, "items", simplify(items, false))
	} else {
		members = with(members, "items", json.RawMessage("{}"))
	}
	return joined(inWords(members, "type", "properties", "required", "additionalProperties", "items", "enum", "anyOf"), '{')
}

func simplifyObject(members []member, root bool) []member {
	properties, _ := membersOf(valueOf(members, "properties"))
	required, _ := membersOf(valueOf(members, "required"))
	defined := map[string]bool{}
	for i, property := range properties {
		defined[property.key], properties[i].value = true, simplify(keywordsOf(property.value), false)
	}
	required = slices.DeleteFunc(distinct(required), func(name member) bool { return !defined[textOf(name.value)] })
	members = with(with(members, "type", quoted("object")), "properties", joined(properties, '{'))
	if members = without(members, "required"); len(required) > 0 {
		members = with(members, "required", joined(required, '['))
	}

	if valueOf(members, "patternProperties") != nil {
		return with(members, "additionalProperties", json.RawMessage("true"))
	}
	if values, opener := membersOf(valueOf(members, "additionalProperties")); opener == '{' {
		return with(members, "additionalProperties", simplify(values, false))
	}
	// A grammar takes empty properties to mean that the object is empty.
	if valueOf(members, "additionalProperties") == nil && len(properties) == 0 && !root {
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
	types = distinct(types)
	shape := only(members, "properties", "required", "additionalProperties", "patternProperties", "items", "prefixItems", "enum")
	if values, opener := membersOf(valueOf(shape, "enum")); opener == '[' {
		shape = with(shape, "enum", joined(slices.DeleteFunc(values, func(v member) bool { return !isGiven(v.value) }), '['))
	}
	for i, kind := range types {
		if types[i].value = joined(with(nil, "type", kind.value), '{'); textOf(kind.value) != "null" {
			types[i].value = joined(slices.Concat(with(nil, "type", kind.value), shape), '{')
		}
	}
	for _, m := range shape {
		members = without(members, m.key)
	}
	members = without(members, "type", "oneOf")
	return with(members, "anyOf", joined(types, '['))
}

// foldChoices leaves at most an anyOf, and none beside the properties of an object.
func foldChoices(members []member, root bool) []member {
	all, _ := membersOf(valueOf(members, "allOf"))
	anyOf, _ := membersOf(valueOf(members, "anyOf"))
	oneOf, _ := membersOf(valueOf(members, "oneOf"))
	choices := slices.Concat(anyOf, oneOf)
	members = without(members, "allOf", "anyOf", "oneOf")
	// Null says no more than an empty list does, or than leaving out what is null by default.
	if len(choices) > 1 && (string(valueOf(members, "default")) == "null" || slices.ContainsFunc(choices, hasType("array"))) {
		choices = slices.DeleteFunc(choices, hasType("null"))
	}
	if len(choices) == 1 {
		all, choices = append(all, choices...), nil
	}
	for _, part := range all {
		members = combine(members, foldChoices(splitTypes(keywordsOf(part.value)), root))
	}
	if root || valueOf(members, "properties") != nil {
		for _, choice := range choices {
			members = combine(members, only(foldChoices(keywordsOf(choice.value), true), "properties"))
		}
		return without(members, "anyOf")
	}
	if len(choices) == 0 {
		return members
	}
	for i, choice := range choices {
		choices[i].value = simplify(keywordsOf(choice.value), false)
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
				if first := valueOf(own, property.key); first != nil {
					property.value = either(first, property.value)
				}
				own = with(own, property.key, property.value)
			}
			members = with(members, m.key, joined(own, opener))
		}
	}
	return members
}

// either allows what a or b does. If a is a mere choice, b joins it.
func either(a, b json.RawMessage) json.RawMessage {
	choices := []member{{value: a}}
	if keywords := keywordsOf(a); len(keywords) == 1 && keywords[0].key == "anyOf" {
		choices, _ = membersOf(keywords[0].value)
	}
	return joined(with(nil, "anyOf", joined(distinct(append(choices, member{value: b})), '[')), '{')
}

// untypeFreeObjects is for a server that refuses an object with no properties.
func untypeFreeObjects(schema json.RawMessage) json.RawMessage {
	members, opener := membersOf(schema)
	if opener != '{' {
		return schema
	}
	if rootType(schema) == "object" && !hasProperties(schema) {
		return joined(inWords(without(members, "properties")), '{')
	}
	for i, m := range members {
		members[i].value = mapSubschemas(m, untypeFreeObjects)
	}
	return joined(members, '{')
}

func hasType(name string) func(member) bool {
	return func(schema member) bool { return rootType(schema.value) == name }
}

func hasProperties(schema json.RawMessage) bool {
	return len(keywordsOf(valueOf(keywordsOf(schema), "properties"))) > 0
}
