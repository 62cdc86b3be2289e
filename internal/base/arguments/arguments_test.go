package arguments_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/myelin/myelin/internal/base/arguments"
)

func TestOmitBlanks(t *testing.T) {
	const schema = `{"type": "object", "additionalProperties": false, "properties": {
		"text": {"type": "string"}, "n": {"type": "integer"}, "any": {}, "clearable": {"type": ["string", "null"]},
		"size": {"enum": ["s", "l"]}, "name": {"type": "string", "minLength": 1}, "day": {"type": "string", "format": "date"},
		"code": {"type": "string", "pattern": "^[a-z]+$"}, "ahead": {"type": "string", "pattern": "^(?!x)"},
		"child": {"anyOf": [{"$ref": "#"}, {"type": "null"}]}, "list": {"type": "array", "items": {"$ref": "#"}},
		"map": {"additionalProperties": {"type": "integer"}},
		"pay": {"oneOf": [
			{"properties": {"by": {"const": "cash"}, "note": {"type": "string"}, "n": {"type": "integer"}}},
			{"properties": {"by": {"const": "card"}, "note": {"type": "null"}, "n": {"type": "integer"}}, "required": ["note"]}]}}}`
	for given, want := range map[string]string{
		``: `{}`, ` null `: `{}`, `{"text": null`: "", `[null]`: "", `""`: "",
		`{"text": null, "n": null, "size": null, "ahead": null}`:       `{}`,
		`{"n": "", "size": "", "name": "", "day": "", "code": ""}`:     `{}`,
		`{"list": "", "child": ""}`:                                    `{}`,
		`{"text": "", "clearable": null, "child": null, "ahead": ""}`:  "",
		`{"any": {"b": null, "a": ""}}`:                                "",
		`{"n": " ", "unknown": null, "list": [null, ""]}`:              "",
		`{"child": {"list": [{"n": null, "text": "<"}], "n": ""}}`:     `{"child":{"list":[{"text":"<"}]}}`,
		`{"map": {"a": null, "b": 9007199254740993}}`:                  `{"map":{"b":9007199254740993}}`,
		`{"pay": {"by": "card", "note": null, "n": null}}`:             `{"pay":{"by":"card","note":null}}`,
		`{"pay": {"by": "cash", "note": null, "n": null}, "text": 5 }`: `{"pay":{"by":"cash"},"text":5}`,
	} {
		assert.Equal(t, cmp.Or(want, given), string(arguments.OmitBlanks([]byte(schema), []byte(given))), given)
	}
}

func TestWithNoUsableSchemaAllIsKept(t *testing.T) {
	for _, schema := range []string{``, `{"type": 5}`, `{"$ref": "other.json"}`} {
		assert.JSONEq(t, `{"n": null}`, string(arguments.OmitBlanks([]byte(schema), []byte(`{"n": null}`))), schema)
	}
}
