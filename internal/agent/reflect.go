package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/internal/base/durable"
	"github.com/myelin/myelin/internal/base/wording"
)

// recording keeps two nodes of one agent from writing its records at once.
var recording sync.Mutex

// reflect leaves the turn in the agent's folder: in its session's history, in
// memory/daily/ and in logs/. A quiet heartbeat leaves only a line in the log.
func (t *turn) reflect(ctx context.Context) error {
	_, err := t.in.Step(ctx, circuit.Step{
		Name: "reflect", Kind: "reflection", Request: t.reply, Effect: true, Idempotent: true,
		Do: func(_ context.Context, key string) (circuit.Result, error) {
			if len(t.reply.Cuts) > 0 {
				t.env.Log.Warn().Strs("cuts", t.reply.Cuts).Msg("not everything fits the context; shorten these, or raise the model's context")
			}
			return circuit.Result{}, t.record(key)
		},
	})
	return err
}

func (t *turn) record(key string) error {
	recording.Lock()
	defer recording.Unlock()
	if _, err := os.Stat(t.agent.Dir); errors.Is(err, fs.ErrNotExist) { // it was destroyed meanwhile, and must not come back
		return nil
	}
	now, day := t.in.Now, t.in.Now.Format(time.DateOnly)
	type call struct {
		Tool   string `json:"tool"`
		Status string `json:"status"`
	}
	calls := []call{}
	for _, r := range t.results {
		calls = append(calls, call{r.Command, r.Status})
	}
	line := compact(struct {
		Time  time.Time `json:"time"`
		Key   string    `json:"key"`
		Input string    `json:"input"`
		reply
		Calls     []call `json:"calls"`
		Untrusted string `json:"untrusted,omitempty"`
	}{now, key, t.in.Input.Path, t.reply, calls, t.in.Untrusted()})
	if err := appendOnce(filepath.Join(t.agent.Path("logs"), day+".jsonl"), key, line+"\n"); err != nil || t.message.isCheck() && t.reply.silent() {
		return err
	}
	const longest = 200
	short := func(text string) string {
		return wording.OneLine(strings.Replace(fitTokens(text, longest), cutMark, " ...", 1))
	}
	entry := fmt.Sprintf("- %s %s\n  - %s <!-- %s -->\n", now.Format("15:04"), short(t.message.text), short(t.reply.Text), key)
	if err := appendOnce(filepath.Join(t.agent.Path("memory/daily"), day+".md"), key, entry); err != nil || t.message.isCheck() {
		return err
	}
	return t.extend(exchange{Key: key, Time: now, Message: t.message.text, Answer: t.reply.Text})
}

// appendOnce adds text, which holds key, to a file that does not hold key yet.
func appendOnce(name, key, text string) error {
	before, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) || bytes.Contains(before, []byte(key)) {
		return err
	}
	if len(before) > 0 && !bytes.HasSuffix(before, []byte("\n")) {
		text = "\n" + text
	}
	if err := durable.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil || before != nil {
		return err
	}
	return durable.SyncDir(filepath.Dir(name))
}
