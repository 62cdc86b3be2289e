package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/myelin/myelin/nodes/model"
)

// openAIParts are what a server gave beside its tool calls, and wants back.
type openAIParts struct {
	// Message holds fields of the message, and Calls the extra_content of each call.
	Message object                  `json:"message,omitempty"`
	Calls   map[int]json.RawMessage `json:"calls,omitempty"`
	// Thinking came as chunks of the content, as Mistral sends it.
	Thinking string `json:"thinking,omitempty"`
}

type openAIUsage struct {
	Prompt     int64 `json:"prompt_tokens"`
	Completion int64 `json:"completion_tokens"`
	Total      int64 `json:"total_tokens"`
	Details    struct {
		Cached int64 `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
}

type openAIChunk struct {
	Fingerprint string `json:"system_fingerprint"`
	Usage       *openAIUsage
	Choices     []struct {
		Delta        openAIDelta
		FinishReason string `json:"finish_reason"`
		Error        json.RawMessage
	}
}

type openAIDelta struct {
	Content, Reasoning json.RawMessage
	Refusal            string
	ReasoningContent   json.RawMessage              `json:"reasoning_content"`
	ReasoningDetails   []map[string]json.RawMessage `json:"reasoning_details"`
	ExtraContent       json.RawMessage              `json:"extra_content"`
	ToolCalls          []openAICall                 `json:"tool_calls"`
}

type openAICall struct {
	Index    int
	ID       string
	Function struct {
		Name      string
		Arguments json.RawMessage
	}
	ExtraContent json.RawMessage `json:"extra_content"`
}

// An openAIReader puts a streamed answer together.
type openAIReader struct {
	*reply
	// places says where in the reply each index has its call.
	places     map[int]int
	message    block
	callExtras map[int]json.RawMessage
	// chunked is set once reasoning has come as a part of the content.
	chunked bool
}

func readOpenAI(stream io.Reader, r *reply) error {
	o := &openAIReader{reply: r, places: map[int]int{}, callExtras: map[int]json.RawMessage{}}
	if err := readEvents(stream, r, o.read); err != nil {
		return err
	}
	parts := openAIParts{Message: o.message.whole(), Calls: o.callExtras}
	if details := r.wholeBlocks(); details != nil {
		parts.Message["reasoning_details"] = details
		delete(parts.Message, "reasoning") // the same text again
	}
	if o.chunked {
		parts.Thinking = r.thinking.String()
	}
	if len(parts.Message)+len(parts.Calls)+len(parts.Thinking) > 0 {
		r.opaque = parts
	}
	return nil
}

func (o *openAIReader) read(chunk openAIChunk) {
	o.fromOllama = o.fromOllama || chunk.Fingerprint == "fp_ollama"
	if u := chunk.Usage; u != nil {
		// Gemini counts reasoning only in the total.
		o.input, o.output, o.cacheReads = u.Prompt, max(u.Completion, u.Total-u.Prompt), u.Details.Cached
	}
	for _, choice := range chunk.Choices {
		o.readContent(choice.Delta.Content)
		o.readReasoning(choice.Delta)
		for _, call := range choice.Delta.ToolCalls {
			o.readCall(call)
		}
		switch reason := choice.FinishReason; {
		case isGiven(choice.Error):
			o.failure = inStream(choice.Error)
		case reason == "insufficient_system_resource":
			o.failure = statusError{status: http.StatusServiceUnavailable, message: reason}
		case o.ending == declined, choice.Delta.Refusal != "", strings.HasPrefix(reason, "content_filter"):
			o.ending = declined
		case reason == "length", reason == "model_length":
			o.ending = cutOff
		case reason == "abort", reason == "error":
			o.ending = unfinished
		case reason != "" && reason != "null":
			o.ending = complete
		}
	}
}

// readContent takes text, or a list of chunks as Mistral sends them.
func (o *openAIReader) readContent(content json.RawMessage) {
	var chunks []struct {
		Text     string
		Thinking []struct{ Text string }
	}
	if json.Unmarshal(content, &chunks) != nil {
		o.write(textOf(content), "")
	}
	for _, chunk := range chunks {
		for _, thought := range chunk.Thinking {
			o.chunked = true
			o.write("", thought.Text)
		}
		o.write(chunk.Text, "")
	}
}

func (o *openAIReader) readReasoning(d openAIDelta) {
	o.write("", cmp.Or(textOf(d.ReasoningContent), textOf(d.Reasoning)))
	o.message.merge(map[string]json.RawMessage{
		"reasoning_content": d.ReasoningContent, "reasoning": d.Reasoning, "extra_content": d.ExtraContent,
	}, "reasoning_content", "reasoning")

	// OpenRouter cuts a text or a summary into pieces, and signs only the whole.
	for _, piece := range d.ReasoningDetails {
		continues := false
		if len(o.blocks) > 0 && !isGiven(piece["data"]) {
			last := o.blocks[len(o.blocks)-1].fields
			continues = bytes.Equal(last["type"], piece["type"]) && bytes.Equal(last["index"], piece["index"]) && textOf(last["signature"]) == ""
		}
		if !continues {
			o.blocks = append(o.blocks, block{})
		}
		o.blocks[len(o.blocks)-1].merge(piece, "text", "summary")
	}
}

func (o *openAIReader) readCall(part openAICall) {
	name, args := part.Function.Name, part.Function.Arguments
	at, begun := o.places[part.Index]
	// Some servers give every call the same index, or none, and Gemini may give no ID either.
	if begun && name != "" {
		if last := o.toolCalls[at]; part.ID != "" && part.ID != last.ID || part.ID == "" && json.Valid(last.Args) && textOf(args) != "" {
			begun = false
		}
	}
	if !begun {
		at, o.places[part.Index] = len(o.toolCalls), len(o.toolCalls)
		o.toolCalls = append(o.toolCalls, model.ToolCall{ID: part.ID})
	}
	o.toolCalls[at].Name = cmp.Or(name, o.toolCalls[at].Name)
	if bytes.HasPrefix(args, []byte("{")) { // Mistral may send the object itself
		o.addArguments(at, string(args))
	} else {
		o.addArguments(at, textOf(args))
	}
	if isGiven(part.ExtraContent) {
		o.callExtras[at] = part.ExtraContent
	}
}
