package provider

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/internal/gateway/ollamatest"
	"github.com/myelin/myelin/nodes/model"
)

func showsContext(n int) http.HandlerFunc {
	return ollamatest.Says(200, fmt.Sprintf(`{"model_info":{"general.architecture":"x","x.context_length":%d}}`, n))
}

func TestRequestForbidsSilentCuts(t *testing.T) {
	s := ollamatest.New(t)
	req := ollamatest.Hello
	req.Schema = json.RawMessage(`{"type":"object"}`)
	got, err := json.Marshal(sent(t, s, open(t, Config{URL: s.URL, Model: "m"}), req))
	require.NoError(t, err)
	assert.JSONEq(t, `{"model":"m","messages":[{"role":"user","content":"hello"}],"format":{"type":"object"},
		"truncate":false,"shift":false,"options":{"num_ctx":8192,"num_predict":2048}}`, string(got))
}

func TestContextAndOptions(t *testing.T) {
	for name, tc := range map[string]struct {
		show   http.HandlerFunc
		config Config
		want   string
	}{
		"capped":        {showsContext(2048), Config{}, `{"num_ctx":2048,"num_predict":1024}`},
		"set":           {showsContext(40000), Config{Context: 16000}, `{"num_ctx":16000,"num_predict":2048}`},
		"no show route": {http.NotFound, Config{}, `{"num_ctx":8192,"num_predict":2048}`},
		"show breaks":   {ollamatest.Says(500, ""), Config{}, `{"num_ctx":8192,"num_predict":2048}`},
		"options": {showsContext(8192), Config{Options: map[string]any{"num_predict": 5, "seed": 1}},
			`{"num_ctx":8192,"num_predict":5,"seed":1}`},
	} {
		t.Run(name, func(t *testing.T) {
			s := ollamatest.New(t).On("show", tc.show)
			tc.config.URL, tc.config.Model = s.URL, "m"
			m := open(t, tc.config)
			for range 2 {
				got, err := json.Marshal(sent(t, s, m, ollamatest.Hello)["options"])
				require.NoError(t, err)
				assert.JSONEq(t, tc.want, string(got))
				s.On("show", showsContext(64)) // The context must not follow this.
			}
		})
	}
}

func TestThinkingIsOffOnlyWhereSafe(t *testing.T) {
	for show, want := range map[string]any{
		ollamatest.ChatModel:                         nil,
		`{"capabilities":["completion","thinking"]}`: false,
		`{"capabilities":["completion","thinking"],"thinking":{"values":[true,false]}}`:           false,
		`{"capabilities":["completion","thinking"],"thinking":{"values":["low","high"]}}`:         nil,
		`{"capabilities":["completion","thinking"],"details":{"family":"gptoss"}}`:                nil,
		`{"capabilities":["completion","thinking"],"model_info":{"general.finetune":"Thinking"}}`: nil,
	} {
		s := ollamatest.New(t).On("show", ollamatest.Says(200, show))
		assert.Equal(t, want, sent(t, s, open(t, Config{URL: s.URL, Model: "m"}), ollamatest.Hello)["think"], show)
	}
}

func TestPiecesAreJoinedAndCleaned(t *testing.T) {
	s := ollamatest.New(t).On("chat", ollamatest.Says(200, `{"message":{"content":"hm</thi"}}`+"\n"+`{"message":{"content":"nk>"}}`+"\n"+piece+ollamatest.Finished))
	answer, err := open(t, Config{URL: s.URL, Model: "m"}).Chat(t.Context(), ollamatest.Hello, 0)
	require.NoError(t, err)
	assert.Equal(t, model.Answer{Text: "a hi", Model: "m", InputTokens: 7, OutputTokens: 3}, answer)
}
