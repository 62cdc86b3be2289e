package gateway

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWithoutKeys(t *testing.T) {
	environ := []string{
		"KEY=an older one", "KEY=sk-given-0123", "HEADER=Bearer sk-given-0123", "OPENAI_API_KEY=sk-usual-0123", "COPY=sk-usual-0123",
		"SHORT=ollama", "PATH=/opt/ollama/bin", "ANTHROPIC_API_KEY=unused", "EMPTY=",
	}
	configs := map[string]Config{
		"given": {Provider: "anthropic", APIKey: "sk-given-0123"}, "usual": {Provider: "openai"}, "short": {APIKey: "ollama"}, "none": {},
	}
	env := func(string) (string, bool) { return "sk-usual-0123", true }
	assert.Equal(t, []string{"SHORT=ollama", "PATH=/opt/ollama/bin", "ANTHROPIC_API_KEY=unused", "EMPTY="}, WithoutKeys(environ, configs, env))
}
