package provider

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"

	"github.com/myelin/myelin/nodes/model"
)

const claudeVersion = "2023-06-01"

// claude speaks Anthropic's Messages protocol. It uses no SDK, because that would
// add a quarter to the memory of every idle circuit for the sake of one route.
type claude struct {
	remote
	http *http.Client
}

func newClaude(s settings) *claude { return &claude{remote{s}, newHTTPClient(s)} }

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
	maps.Copy(fields, a.options)
	if format := claudeFormat(c.schema); format != nil {
		config := object{"format": format}
		given, _ := fields["output_config"].(object)
		for name, value := range given {
			if name != "format" {
				config[name] = value
			}
		}
		fields["output_config"] = config
	}
	body, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(a.address.base(), "/")+"/v1/messages", bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Anthropic-Version", claudeVersion)
	if a.key != "" {
		req.Header.Set("X-Api-Key", a.key)
	}
	resp, err := a.http.Do(req) // the transport makes an error of a failure's status
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	return readClaude(resp.Body, r)
}

type claudeUsage struct {
	Input       int64 `json:"input_tokens"`
	CacheWrites int64 `json:"cache_creation_input_tokens"`
	CacheReads  int64 `json:"cache_read_input_tokens"`
	Output      int64 `json:"output_tokens"`
}

// These counts are totals, and Ollama's first one is only a guess.
func (u claudeUsage) note(r *reply) {
	if r.output = u.Output; u.Input > 0 {
		r.input = u.Input + u.CacheWrites + u.CacheReads
	}
}

type claudeEvent struct {
	Type    string
	Index   int
	Message struct{ Usage claudeUsage }
	Usage   claudeUsage
	Block   struct{ Type, ID, Name string } `json:"content_block"`
	Delta   struct {
		Text, Thinking string
		PartialJSON    string `json:"partial_json"`
		StopReason     string `json:"stop_reason"`
	}
}

// readClaude reads server-sent events, each of which has its type in its one line of data.
func readClaude(stream io.Reader, r *reply) error {
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, longestLine)
	places := map[int]int{}
	for lines.Scan() {
		data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:"))
		if !ok {
			continue
		}
		var event claudeEvent
		if err := json.Unmarshal(data, &event); err != nil {
			return errors.Join(lines.Err(), err)
		}
		switch event.Type {
		case "error":
			return inStream(parseFailure(data))
		case "message_start":
			event.Message.Usage.note(r)
		case "content_block_start":
			if event.Block.Type == "tool_use" {
				places[event.Index] = len(r.toolCalls)
				r.toolCalls = append(r.toolCalls, model.ToolCall{ID: event.Block.ID, Name: event.Block.Name})
			}
		case "content_block_delta":
			r.write(event.Delta.Text, event.Delta.Thinking)
			if at, ok := places[event.Index]; ok {
				r.addArguments(at, event.Delta.PartialJSON)
			}
		case "message_delta":
			event.Usage.note(r)
			r.ending = claudeEnding(event.Delta.StopReason)
		}
		if err := r.tooLong(); err != nil {
			return err
		}
	}
	return lines.Err()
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
