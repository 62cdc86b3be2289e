package alarm

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/circuit"
)

// The spool repeats only a call that was cut off, so a short memory is plenty.
// Listings can be long, which is why bytes are bounded too.
const (
	maxAnswers     = 256
	maxAnswerBytes = 256 << 10
)

// An answer is what a call got, kept for when it is made again.
type answer struct {
	Command string          `json:"command"`
	Key     string          `json:"key"`
	Result  json.RawMessage `json:"result"`
}

// command makes an idempotent tool of run, whose errors are all refusals. Its
// change to the state and its answer reach the disk in one write.
func command[A, R any](a *app, verb, help string, run func(*state, time.Time, tool.Call, A) (R, error)) tool.Tool {
	return tool.Idempotent(tool.New(name+"."+verb, help, func(_ context.Context, c tool.Call, args A) (json.RawMessage, error) {
		s, err := a.load()
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(s.Answers, func(old answer) bool { return old.Command == verb && old.Key == c.Key }); i >= 0 {
			return s.Answers[i].Result, nil
		}
		value, err := run(s, a.env.Clock.Now(), c, args)
		if err != nil {
			return nil, &tool.Failure{Message: name + "." + verb + ": " + err.Error()}
		}
		result, err := circuit.JSON(value)
		if err != nil {
			return nil, err
		}
		if c.Key != "" {
			s.remember(answer{Command: verb, Key: c.Key, Result: result})
		}
		return result, a.save(s)
	}))
}

func (s *state) remember(latest answer) {
	from, size := len(s.Answers), len(latest.Result)
	for ; from > 0 && len(s.Answers)-from < maxAnswers-1; from-- {
		if size += len(s.Answers[from-1].Result); size > maxAnswerBytes {
			break
		}
	}
	s.Answers = append(s.Answers[from:], latest)
}
