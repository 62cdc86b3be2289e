package provider

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
)

const (
	defaultContext = 8192
	defaultPredict = 2048
)

// A Config is one entry under `models`. Every field is optional.
type Config struct {
	// Provider is "ollama", which is also the default.
	Provider string
	// Model falls back to MYELIN_MODEL, then to the server's smallest chat model.
	Model string
	// URL falls back to OLLAMA_HOST, then to Ollama's own default.
	URL    string
	APIKey string
	// Context is the room for prompt and answer, in tokens. It is capped by
	// what the model was trained for.
	Context int
	// Options go to the provider as they are.
	Options map[string]any
}

// settings are a checked Config with its fallbacks filled in.
type settings struct {
	address address
	// model is empty when the server's list decides.
	model   string
	context int
	options map[string]any
}

func (c Config) settle(env func(string) (string, bool)) (settings, error) {
	if c.Provider != "" && c.Provider != "ollama" {
		return settings{}, fmt.Errorf(`unknown provider %q; use "ollama"`, c.Provider)
	}
	if c.Context < 0 {
		return settings{}, fmt.Errorf("context is %d; give a number of tokens, such as %d", c.Context, defaultContext)
	}
	if err := checkOptions(c.Options); err != nil {
		return settings{}, err
	}
	source, host := "url", c.URL
	if host == "" {
		source, host = "OLLAMA_HOST", lookup(env, "OLLAMA_HOST")
	}
	addr, err := parseAddress(host, source)
	if err != nil {
		return settings{}, err
	}
	s := settings{
		address: addr,
		model:   cmp.Or(c.Model, lookup(env, "MYELIN_MODEL")),
		context: cmp.Or(c.Context, defaultContext),
		options: map[string]any{},
	}
	maps.Copy(s.options, c.Options)
	return s, nil
}

func checkOptions(options map[string]any) error {
	if _, ok := options["num_ctx"]; ok {
		return errors.New("options cannot hold num_ctx; set `context` instead")
	}
	if value, ok := options["num_predict"]; ok {
		_, isText := value.(string)
		n, err := strconv.Atoi(fmt.Sprint(value))
		if isText || err != nil || (n < 1 && n != -1) {
			return fmt.Errorf("num_predict is %#v; give a whole number of tokens, or -1 for all that the context holds", value)
		}
	}
	return nil
}

// lookup drops the quotes that Ollama itself tolerates around a value.
func lookup(env func(string) (string, bool), name string) string {
	if env == nil {
		return ""
	}
	value, _ := env(name)
	return strings.Trim(value, "\"' \t\r\n")
}
