package gateway

import (
	"cmp"
	"context"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/internal/llm/provider"
	"github.com/myelin/myelin/nodes/model"
)

// A rig is a gateway over fake servers, for use in a synctest bubble.
type rig struct {
	t   *testing.T
	set model.Set
	// gate, if set, holds each call until it is sent to.
	gate chan struct{}

	mu sync.Mutex
	// faults are by "SERVER/MODEL", and sizes are input tokens by node.
	faults map[string]error
	sizes  map[string]int64
	// nodes and servers have an item for each call that reached a server.
	nodes, servers []string
	granted        int64
}

func newRig(t *testing.T, configs map[string]Config) *rig {
	t.Helper()
	r := &rig{t: t, faults: map[string]error{}, sizes: map[string]int64{}}
	var err error
	r.set, err = assemble(configs, func(c provider.Config, _ func(string) (string, bool)) (provider.Server, error) {
		return &fake{rig: r, url: cmp.Or(c.URL, "a"), model: cmp.Or(c.Model, "m")}, nil
	}, nil)
	require.NoError(t, err)
	return r
}

func gatedRig(t *testing.T, configs map[string]Config) *rig {
	t.Helper()
	r := newRig(t, configs)
	r.gate = make(chan struct{})
	return r
}

func (r *rig) ask(name string, caller model.Caller) (model.Answer, error) {
	return r.set[name].Chat(r.t.Context(), model.Request{Messages: []model.Message{{Text: "hello"}}, Caller: caller})
}

// send starts n calls, one after another, and returns where their errors arrive.
func (r *rig) send(n int, name, node string, priority int) <-chan error {
	errs := make(chan error, n)
	for range n {
		go func() {
			_, err := r.ask(name, model.Caller{Node: node, Priority: priority})
			errs <- err
		}()
		synctest.Wait()
	}
	return errs
}

// finish lets n calls end, and returns the nodes of all that have started.
func (r *rig) finish(n int) []string {
	for range n {
		r.gate <- struct{}{}
		synctest.Wait()
	}
	return r.nodes
}

type fake struct {
	provider.Server
	*rig
	url, model string
}

func (f *fake) Address() string { return f.url + ":1" }

func (f *fake) Describe(context.Context) (provider.Info, error) {
	return provider.Info{Name: f.model, Identity: "id of " + f.model, MaxOutput: 100}, nil
}

func (f *fake) Chat(ctx context.Context, req model.Request, maxOutput int64) (model.Answer, error) {
	f.mu.Lock()
	f.nodes, f.servers, f.granted = append(f.nodes, req.Node), append(f.servers, f.url), maxOutput
	fault, size := f.faults[f.url+"/"+f.model], cmp.Or(f.sizes[req.Node], 10)
	f.mu.Unlock()
	if f.gate != nil {
		select {
		case <-f.gate:
		case <-ctx.Done():
			return model.Answer{}, ctx.Err()
		}
	}
	if req.Stream != nil {
		req.Stream("hi")
	}
	if fault != nil {
		return model.Answer{}, fault
	}
	return model.Answer{Text: "hi", Model: f.model, InputTokens: size, OutputTokens: 2}, nil
}

func (f *fake) Embed(ctx context.Context, _ []string) ([][]float32, int64, error) {
	answer, err := f.Chat(ctx, model.Request{}, 0)
	return [][]float32{{1}}, answer.InputTokens, err
}
