package circuit_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/circuit"
)

func effect(name string, do func(key string) error) circuit.Step {
	return circuit.Step{Name: name, Kind: "command", Effect: true, Do: func(_ context.Context, key string) (circuit.Result, error) {
		return circuit.Result{Value: []byte("done")}, do(key)
	}}
}

// ask is a model call that gives the next of its answers each time it is made.
func ask(calls *record, request string, answers ...string) circuit.Step {
	return circuit.Step{Name: "ask", Kind: "model", Request: request, Do: func(context.Context, string) (circuit.Result, error) {
		result := circuit.Result{Value: []byte(answers[len(calls.all())]), Meters: circuit.Meters{circuit.MeterTokens: 10}}
		if calls.add("%s", request); len(result.Value) == 0 {
			return result, errBroken
		}
		return result, nil
	}}
}

func TestAResumedActivationSeesWhatItFirstSaw(t *testing.T) {
	r := newRig(t, oneNode)
	var calls, seen record
	prompt := filepath.Join(r.project, "prompt.md")
	r.do["n"] = func(ctx context.Context, in *activation) (updates, error) {
		note, err := in.Read("notes/a")
		assert.NoError(t, err)
		notes, err := in.Files("notes/*")
		assert.NoError(t, err)
		project, err := in.ReadProject("prompt.md")
		assert.NoError(t, err)
		seen.add("%s %s %d %s", in.Now.Format("15:04"), note.Content, len(notes), project.Content)
		answer, err := in.Step(ctx, ask(&calls, note.Text(), "first", "second"))
		if err == nil && len(seen.all()) == 1 {
			err = &circuit.Wait{For: circuit.ForPerson, Reason: "it needs a yes"}
		}
		return in.ToEveryEmit(answer), err
	}
	require.NoError(t, os.WriteFile(prompt, []byte("old"), 0o666))
	r.save("notes/a", "old")
	r.run()
	r.drop("in/a", "")

	require.NoError(t, os.WriteFile(prompt, []byte("new"), 0o666))
	r.save("notes/b", "new")
	r.drop("notes/a", "new")
	r.advance(time.Hour)
	r.restart()
	assert.Equal(t, "first", r.file("out/a"))
	r.drop("in/b", "")
	assert.Equal(t, []string{"00:00 old 1 old", "00:00 old 1 old", "01:00 new 2 new"}, seen.all())
	assert.Equal(t, []string{"old", "new"}, calls.all())
}

func TestARejectedResultIsAskedForAgainAndStillCounts(t *testing.T) {
	r := newRig(t, `{id: n, watch: ["in/*"], emit: [out.json], output_schema: {type: array}}`)
	var calls record
	r.do["n"] = func(ctx context.Context, in *activation) (updates, error) {
		answer, err := in.Step(ctx, ask(&calls, "question", "", "{}", "[]"))
		return in.ToEveryEmit(answer), err
	}
	r.run()
	r.drop("in/a", "")
	r.advance(time.Minute)
	r.advance(time.Minute)
	assert.Equal(t, []string{"[]"}, r.versions("out.json"))
	assert.EqualValues(t, 30, r.node("n").Tokens)
}

// cutOff runs a node whose effect is interrupted by a stop the first time, and
// returns the keys with which that effect is made.
func cutOff(r *rig, idempotent bool) *record {
	keys := new(record)
	r.do["n"] = func(ctx context.Context, in *activation) (updates, error) {
		step := effect("pay", func(key string) error {
			if keys.add("%s", key); len(keys.all()) == 1 {
				defer in.Pause("the bank is slow")()
				<-ctx.Done()
			}
			return ctx.Err()
		})
		step.Idempotent = idempotent
		result, err := in.Step(ctx, step)
		return in.ToEveryEmit(result), err
	}
	r.run()
	r.put("in/a", "")
	r.until("the effect has begun", func() bool { return len(keys.all()) == 1 })
	assert.True(r.t, r.Awaits(keys.all()[0]), "its intent is committed first")
	r.restart()
	return keys
}

func TestAnEffectThatWasCutOffIsRepeatedOnlyByAPerson(t *testing.T) {
	r := newRig(t, oneNode)
	keys := cutOff(r, false)
	assert.Contains(t, r.only("errors/n/*"), "outcome unknown")
	assert.Len(t, keys.all(), 1)
	r.retry("again", "n")
	assert.Equal(t, "done", r.file("out/a"))
	assert.Len(t, keys.all(), 2)
}

func TestAnIdempotentEffectIsRepeatedWithItsKey(t *testing.T) {
	r := newRig(t, oneNode)
	keys := cutOff(r, true)
	assert.Equal(t, "done", r.file("out/a"))
	r.drop("in/b", "")
	all := keys.all()
	require.Len(t, all, 3)
	assert.Equal(t, all[0], all[1])
	assert.NotEqual(t, all[0], all[2])
	assert.False(t, r.Awaits(all[0]))
}
