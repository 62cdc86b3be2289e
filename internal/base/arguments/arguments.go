// Package arguments reads a tool's arguments as their writer meant them. It must not
// know any tool, and leaves it to the caller to refuse what does not fit.
package arguments

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/myelin/myelin/internal/base/wording"
)

// OmitBlanks leaves out each field, at any depth, that is null or "" where the schema
// allows no such value, since that is how a model says that it has none. A field that
// is required is then missing. No arguments at all become an empty object.
func OmitBlanks(schema, args json.RawMessage) json.RawMessage {
	if args = bytes.TrimSpace(args); len(args) == 0 || string(args) == "null" {
		return json.RawMessage("{}")
	}
	if !bytes.Contains(args, []byte("null")) && !bytes.Contains(args, []byte(`""`)) {
		return args
	}
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(args))
	if err != nil {
		return args
	}
	compiled, err := compile(schema)
	if err != nil {
		return args
	}
	fault, invalid := errors.AsType[*jsonschema.ValidationError](compiled.Validate(doc))
	if !invalid {
		return args
	}
	blanks, _ := blame(fault, doc)
	if len(blanks) == 0 {
		return args
	}
	for _, f := range blanks {
		delete(f.object, f.name)
	}
	rest, _ := wording.JSON(doc) // it came from JSON
	return rest
}

// compile holds "" to a format such as date, as the tool itself will, and is not
// stopped by a pattern that Go lacks the syntax for.
func compile(schema json.RawMessage) (*jsonschema.Schema, error) {
	const url = "myelin:///arguments.json"
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // loads nothing
	compiler.AssertFormat()
	compiler.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		if known, err := regexp.Compile(pattern); err == nil {
			return known, nil
		}
		return regexp.Compile("")
	})
	if err := compiler.AddResource(url, doc); err != nil {
		return nil, err
	}
	return compiler.Compile(url)
}

type field struct {
	object map[string]any
	name   string
}

// blame returns the blank fields behind a fault, and counts its other causes.
func blame(fault *jsonschema.ValidationError, doc any) (blanks []field, others int) {
	if f, ok := blankAt(doc, fault.InstanceLocation); ok {
		return []field{f}, 0
	}
	if len(fault.Causes) == 0 {
		return nil, 1
	}
	for i, cause := range fault.Causes {
		b, o := blame(cause, doc)
		switch fault.ErrorKind.(type) {
		case *kind.AnyOf, *kind.OneOf: // the nearest choice is the one that was meant
			if i == 0 || o < others || o == others && len(b) < len(blanks) {
				blanks, others = b, o
			}
		default:
			blanks, others = append(blanks, b...), others+o
		}
	}
	return blanks, others
}

// blankAt reports whether a location is a field that is null or "". An item of a list is no field.
func blankAt(value any, location []string) (f field, ok bool) {
	for _, name := range location {
		switch parent := value.(type) {
		case map[string]any:
			f, value = field{parent, name}, parent[name]
		case []any:
			i, _ := strconv.Atoi(name) // the validator wrote it
			f, value = field{}, parent[i]
		}
	}
	return f, f.object != nil && (value == nil || value == "")
}
