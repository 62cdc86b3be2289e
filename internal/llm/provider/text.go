package provider

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

const (
	thinkOpen  = "<think>"
	thinkClose = "</think>"
	fence      = "```"
)

// answerText finds the answer in what a model wrote. Content that should be
// JSON and holds none is returned as it is, for the caller to reject.
func answerText(content, thinking string, schema json.RawMessage) string {
	text := withoutReasoning(content)
	if len(schema) == 0 {
		return text
	}
	source := text
	if source == "" {
		source = withoutReasoning(thinking)
	}
	if found, ok := findJSON(source, schema); ok {
		return found
	}
	return text
}

// withoutReasoning drops a leading think block, whose opening tag is absent
// when the model's template had already written it.
func withoutReasoning(text string) string {
	text = strings.TrimSpace(text)
	if json.Valid([]byte(text)) {
		return text
	}
	opened := strings.HasPrefix(text, thinkOpen)
	end := closingTag(text)
	if opened && end < 0 {
		_, after, _ := strings.Cut(text, thinkClose)
		return strings.TrimSpace(after)
	}
	// A pair of tags further in is something that the answer talks about.
	if end < 0 || (!opened && strings.Contains(text[:end], thinkOpen)) {
		return text
	}
	return strings.TrimSpace(text[end+len(thinkClose):])
}

// closingTag finds the first closing tag that is not quoted in JSON, or -1.
func closingTag(text string) int {
	from := 0
	for _, s := range append(jsonSpans(text), span{len(text), len(text)}) {
		if i := strings.Index(text[from:s.start], thinkClose); i >= 0 {
			return from + i
		}
		from = s.end
	}
	return -1
}

// findJSON looks from the end, since drafts come before the final answer.
func findJSON(text string, schema json.RawMessage) (string, bool) {
	if json.Valid([]byte(text)) {
		return text, true
	}
	parts := strings.Split(text, fence)
	for i, part := range slices.Backward(parts) {
		block := strings.TrimSpace(strings.TrimPrefix(part, "json"))
		if i%2 == 1 && json.Valid([]byte(block)) {
			return block, true
		}
	}
	// The schema's type keeps a footnote such as [1] from passing for the answer.
	openers := "{["
	switch rootType(schema) {
	case "object":
		openers = "{"
	case "array":
		openers = "["
	}
	for _, s := range slices.Backward(jsonSpans(text)) {
		if strings.IndexByte(openers, text[s.start]) >= 0 {
			return text[s.start:s.end], true
		}
	}
	return "", false
}

type span struct{ start, end int }

// jsonSpans finds the outermost objects and arrays in text. It steps over the
// sound start of a broken value, so that a part does not pass for the whole.
func jsonSpans(text string) []span {
	var spans []span
	for at := 0; at < len(text); {
		if text[at] != '{' && text[at] != '[' {
			at++
			continue
		}
		var value json.RawMessage
		err := json.NewDecoder(strings.NewReader(text[at:])).Decode(&value)
		if err == nil {
			spans = append(spans, span{at, at + len(value)})
			at += len(value)
			continue
		}
		syntax, ok := errors.AsType[*json.SyntaxError](err)
		if !ok {
			break
		}
		at += max(1, int(syntax.Offset)-1)
	}
	return spans
}
