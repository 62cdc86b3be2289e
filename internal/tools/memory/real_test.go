//go:build model

package memory

import (
	"context"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/internal/llm/gateway"
	"github.com/myelin/myelin/nodes/model"
)

type served struct {
	model.Identifier
	embedder model.Embedder
}

func (s served) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, _, err := s.embedder.Embed(ctx, model.Caller{Node: "memory"}, texts)
	return vectors, err
}

func TestRealEmbeddingsFindParaphrases(t *testing.T) {
	name := os.Getenv("MYELIN_EMBED_MODEL")
	require.NotEmpty(t, name, "MYELIN_EMBED_MODEL is not set; run this under internal/dev/scripts/with-model")
	models, err := gateway.New(map[string]gateway.Config{"embed": {URLs: []string{os.Getenv("OLLAMA_HOST")}, Model: name}}, os.LookupEnv)
	require.NoError(t, err)

	const size = 1000
	byHashing, _ := examine(t, corpus(t, size, nil))
	byModel, _ := examine(t, corpus(t, size, served{models["embed"].(model.Identifier), models["embed"].(model.Embedder)}))
	t.Logf("hashing: %v\n%s: %v", byHashing, name, byModel)
	assert.Greater(t, byModel["paraphrase"], byHashing["paraphrase"])
	assert.GreaterOrEqual(t, byModel["words"], 9)
}
