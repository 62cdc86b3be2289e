package provider

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
)

type object = map[string]any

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

// keywordsOf gives nothing for a schema that is no object, such as true.
func keywordsOf(schema json.RawMessage) []member {
	if members, opener := membersOf(schema); opener == '{' {
		return members
	}
	return nil
}

// with sets a member in its place, or else adds it at the end.
func with(members []member, key string, value json.RawMessage) []member {
	if at := slices.IndexFunc(members, func(m member) bool { return m.key == key }); at >= 0 {
		members[at].value = value
		return members
	}
	return append(members, member{key, value})
}

func without(members []member, keys ...string) []member {
	return slices.DeleteFunc(slices.Clone(members), func(m member) bool { return slices.Contains(keys, m.key) })
}

func only(members []member, keys ...string) []member {
	return slices.DeleteFunc(slices.Clone(members), func(m member) bool { return !slices.Contains(keys, m.key) })
}

// distinct drops each member whose value an earlier one has.
func distinct(members []member) []member {
	seen := map[string]bool{}
	return slices.DeleteFunc(members, func(m member) bool {
		again := seen[string(m.value)]
		seen[string(m.value)] = true
		return again
	})
}
