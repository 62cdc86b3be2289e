package provider

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"

	"github.com/myelin/myelin/nodes/model"
)

const claudeVersion = "2023-06-01"

// claude speaks Anthropic's Messages protocol. It uses no SDK, because that would
// add a quarter to the memory of every idle circuit for the sake of one route.
type claude struct{ remote }

func newClaude(s settings, client *http.Client) *claude {
	header := http.Header{"Anthropic-Version": {claudeVersion}}
	if s.key != "" {
		header.Set("X-Api-Key", s.key)
	}
	return &claude{remote{s, client, header}}
}

func (a *claude) profile(context.Context) (profile, error) { return a.named() }

func (a *claude) identify(context.Context) (profile, string, error) {
	p, err := a.named()
	return p, "", err
}

func (a *claude) forget() {}

func (a *claude) embed(context.Context, profile, []string) ([][]float32, int64, error) {
	return nil, 0, errors.ErrUnsupported
}

func (a *claude) chat(ctx context.Context, c *call, r *reply) error {
	fields := claudeRequest(c)
	a.addOptions(fields)
	if len(c.schema) > 0 {
		config := object{"format": object{"type": "json_schema", "schema": narrow(c.schema)}}
		given, _ := fields["output_config"].(object)
		for name, value := range given {
			if name != "format" {
				config[name] = value
			}
		}
		fields["output_config"] = config
	}
	return a.send(ctx, a.address.base()+"/v1/messages", fields, func(body io.Reader) error { return readClaude(body, r) })
}

type claudeUsage struct {
	Input       int64 `json:"input_tokens"`
	CacheWrites int64 `json:"cache_creation_input_tokens"`
	CacheReads  int64 `json:"cache_read_input_tokens"`
	Output      int64 `json:"output_tokens"`
}

// These counts are totals, and Ollama's first one is only a guess.
func (u claudeUsage) note(r *reply) {
	if r.output = u.Output; u.Input+u.CacheWrites+u.CacheReads > 0 {
		r.input, r.cacheReads, r.cacheWrites = u.Input+u.CacheWrites+u.CacheReads, u.CacheReads, u.CacheWrites
	}
}

type claudeEvent struct {
	Type    string
	Index   int
	Message struct{ Usage claudeUsage }
	Usage   claudeUsage
	Block   map[string]json.RawMessage `json:"content_block"`
	Delta   map[string]json.RawMessage
}

// readClaude keeps all the blocks of an answer that has reasoning among them,
// since Anthropic wants that back in its place.
func readClaude(stream io.Reader, r *reply) error {
	// These say where in the reply each index has its block and its call.
	blocks, calls := map[int]int{}, map[int]int{}
	err := readEvents(stream, r, func(event claudeEvent) {
		piece := event.Delta
		switch event.Type {
		case "message_start":
			event.Message.Usage.note(r)
		case "message_delta":
			event.Usage.note(r)
			r.ending = claudeEnding(textOf(piece["stop_reason"]))
		case "content_block_start":
			piece, blocks[event.Index], r.blocks = event.Block, len(r.blocks), append(r.blocks, block{})
			if textOf(piece["type"]) == "tool_use" {
				calls[event.Index] = len(r.toolCalls)
				r.toolCalls = append(r.toolCalls, model.ToolCall{ID: textOf(piece["id"]), Name: textOf(piece["name"])})
			}
			r.blocks[len(r.blocks)-1].merge(piece, "text", "thinking", "signature")
			r.write(textOf(piece["text"]), textOf(piece["thinking"]))
		case "content_block_delta":
			r.write(textOf(piece["text"]), textOf(piece["thinking"]))
			if at, ok := calls[event.Index]; ok {
				r.addArguments(at, textOf(piece["partial_json"]))
			} else if at, ok := blocks[event.Index]; ok {
				delete(piece, "type")
				r.blocks[at].merge(piece, "text", "thinking", "signature")
			}
		}
	})
	if slices.ContainsFunc(r.blocks, func(b block) bool { return mentions(string(b.fields["type"]), "thinking") }) {
		r.opaque = r.wholeBlocks()
	}
	return err
}

func claudeEnding(reason string) ending {
	switch reason {
	case "max_tokens", "model_context_window_exceeded":
		return cutOff
	case "refusal":
		return declined
	case "", "pause_turn":
		return unfinished
	default:
		return complete
	}
}
