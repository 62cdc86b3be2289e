package topology

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/myelin/myelin/internal/base/wording"
)

// A File is a file as expressions and templates see it.
type File struct {
	Path, Key string
	Content   []byte
	// Encoding is that of the mount which the content came from, if it names one.
	Encoding string
}

// Doc parses the file by its extension: .json and .trigger as JSON, .yaml and
// .yml as YAML, and Markdown as its front matter, or an empty map. Any other file is
// JSON if it holds a whole object or array, and else nil. Numbers are json.Number,
// and dates stay text. A fault in the text, or too much of it, is a [*TextError].
func (f File) Doc() (doc any, err error) {
	var parse func(text string) (any, error)
	switch strings.ToLower(path.Ext(f.Path)) {
	case ".json", ".trigger":
		parse = parseJSON
	case ".yaml", ".yml":
		parse = decodeYAML
	case ".md", ".markdown", ".mdx":
		parse = func(text string) (any, error) { return frontMatter(text) }
	default:
		if !f.holdsJSON() {
			return nil, nil
		}
		parse = parseJSON
	}
	text, err := f.ReadText()
	if err == nil {
		doc, err = parse(text)
	}
	if err != nil {
		return nil, err
	}
	return doc, nil
}

func (f File) holdsJSON() bool {
	start := bytes.TrimSpace(wording.WithoutBOM(f.Content))
	return len(start) > 0 && (start[0] == '{' || start[0] == '[') && json.Valid([]byte(f.Text()))
}

func parseJSON(text string) (doc any, err error) {
	err = DecodeJSON([]byte(text), &doc)
	return doc, err
}

// A TextError is a fault at a place in a file.
type TextError struct {
	Line, Column int
	Message      string
}

func (e *TextError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

// DecodeJSON decodes exactly one JSON value into v, with numbers as
// json.Number. An error starts with "line L, column C: ".
func DecodeJSON(content []byte, v any) error {
	text := wording.WithoutBOM(content)
	if !utf8.Valid(text) { // which the library would garble without a word
		_, err := File{Content: content}.ReadText()
		return err
	}
	if err := checkJSONSize(text); err != nil {
		return err
	}
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.UseNumber()
	err := dec.Decode(v)
	if err == nil {
		if rest := bytes.TrimLeft(text[dec.InputOffset():], " \t\r\n"); len(rest) > 0 {
			return errorAt(text, len(text)-len(rest), "more follows the JSON value; keep one value in a file, or put them in an array")
		}
		return nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		at := min(max(0, int(syntax.Offset)-1), len(text))
		return errorAt(text, at, explainJSON(text, at, syntax))
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		what := "the value"
		if wrong.Field != "" {
			what = fmt.Sprintf("field %q", wrong.Field)
		}
		at := min(max(0, int(wrong.Offset)-1), len(text))
		return errorAt(text, at, fmt.Sprintf("%s must be %s, but is a JSON %s", what, jsonKind(wrong.Type), wrong.Value))
	}
	switch {
	case errors.Is(err, io.EOF):
		return errorAt(text, 0, "the file is empty; write a JSON value, such as {}")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errorAt(text, len(bytes.TrimRight(text, " \t\r\n")), "the JSON ends too soon; close every string, { and [")
	}
	return fmt.Errorf("line 1, column 1: %w", err)
}

func explainJSON(text []byte, at int, err error) string {
	r, _ := utf8.DecodeRune(text[at:])
	switch {
	case (r == '}' || r == ']') && bytes.HasSuffix(bytes.TrimSpace(text[:at]), []byte(",")):
		return fmt.Sprintf("a trailing comma comes before this %c; remove the comma", r)
	case strings.Contains(err.Error(), "in string"):
		return `a string holds a line break or a lone backslash; write \n or \\`
	case r == '\'':
		return `JSON has no single quotes; use double quotes (")`
	case strings.ContainsRune(curlyQuotes, r):
		return `this is a curly quote; use straight double quotes (")`
	case r == '`':
		return markdownFence
	case bytes.HasPrefix(text[at:], []byte("NaN")) || bytes.HasPrefix(text[at:], []byte("Infinity")):
		return "JSON has no NaN or Infinity; write a number, or null"
	case r == '\u00a0' || r == '\u202f' || r == '\u3000':
		return noBreakSpace
	case r == '/' || r == '#':
		return "JSON has no comments; remove this one"
	case strings.Contains(err.Error(), "beginning of object key"):
		return `a key must be in double quotes, as in {"name": 1}`
	case r == '"' && strings.Contains(err.Error(), "after"):
		return "a comma or a colon is missing before this quote"
	}
	return "this is not JSON: " + err.Error()
}

func jsonKind(t reflect.Type) string {
	switch k := t.Kind(); {
	case k == reflect.String:
		return "a string in double quotes"
	case k == reflect.Bool:
		return "true or false"
	case k == reflect.Slice || k == reflect.Array:
		return "an array"
	case k == reflect.Float32 || k == reflect.Float64:
		return "a number"
	case k >= reflect.Int && k <= reflect.Uint64:
		return "a whole number"
	}
	return "an object"
}

func errorAt(text []byte, offset int, message string) error {
	line, column := position(string(text[:offset]))
	return &TextError{line, column, message}
}

// position returns the line and column of whatever follows before.
func position(before string) (line, column int) {
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
}
