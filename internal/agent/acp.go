package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/internal/agent/acp"
	"github.com/myelin/myelin/internal/privacy/guest"
	"github.com/myelin/myelin/nodes"
	"github.com/myelin/myelin/nodes/model"
)

// handOver gives the turn to an outside agent. A question for a person ends that
// agent's process, and the turn is handed over again when the answer has come.
func (t *turn) handOver(ctx context.Context, messages []model.Message) error {
	t.lookedOutside = true
	command := t.agent.Config.Kernel.ACP
	marked, err := once(ctx, t.in, "workspace", t.agent.ID, func(context.Context, string) (string, error) { return t.env.Marks.In(t.workspace()), nil })
	if err != nil {
		return err
	}
	t.in.Distrust(marked)                         // it may read any file there
	if source := t.in.Untrusted(); source != "" { // it may run code without asking
		question := fmt.Sprintf("%s wants to hand untrusted text from %s to the program %s", t.in.Node.ID, source, compact(command))
		if approved, err := t.in.Approval(ctx, "of the outside agent", question); err != nil || !approved {
			t.stop("denied", "I did nothing, because a person denied it.")
			return err
		}
	}
	var prompt strings.Builder
	for _, m := range messages {
		fmt.Fprintf(&prompt, "[%s]\n%s\n\n", m.Role, m.Text)
	}
	text, err := t.in.Step(ctx, circuit.Step{
		Name: "outside agent", Kind: "acp", Request: prompt.String(), Effect: true,
		Do: func(ctx context.Context, _ string) (circuit.Result, error) { return t.runOutside(ctx, prompt.String()) },
	})
	t.reply.Text = t.settle(string(text))
	return err
}

func (t *turn) workspace() string { return guest.Workspace(t.agent.Workspace(), t.audience) }

func (t *turn) runOutside(ctx context.Context, prompt string) (circuit.Result, error) {
	permits := &permits{turn: t}
	if err := cmp.Or(permits.recall(ctx), os.MkdirAll(t.workspace(), 0o777)); err != nil {
		return circuit.Result{}, err
	}
	if len(permits.used) > 0 {
		prompt += "[system]\nThis turn was interrupted. These were permitted before that, and must not be done again:\n" + strings.Join(permits.used, "\n") + "\n"
	}
	done, err := t.env.Marks.Track(t.workspace(), t.in.Untrusted())
	if err != nil {
		return circuit.Result{}, t.awaitMending(err)
	}
	defer func() { _ = done() }() // if it fails, the whole workspace stays marked
	reply, err := acp.Run(ctx, acp.Turn{
		Command: t.agent.Config.Kernel.ACP, Environ: t.env.Environ, Workspace: t.workspace(),
		Prompt: prompt, Stream: t.stream(), Permit: permits.permit, Log: t.env.Log,
	})
	switch {
	case errors.Is(err, acp.ErrNotStarted):
		return circuit.Result{}, t.awaitMending(err)
	case err != nil && !errors.As(err, new(*circuit.Wait)):
		return circuit.Result{}, fmt.Errorf("%w: %w", circuit.ErrOutcomeUnknown, err)
	}
	meters := circuit.Meters{circuit.MeterTokens: reply.InputTokens + reply.OutputTokens, nodes.MeterOutputTokens: reply.OutputTokens}
	return circuit.Result{Value: []byte(strings.TrimSpace(reply.Text)), Meters: meters, By: "outside agent"}, err
}

func (t *turn) awaitMending(err error) error {
	return &circuit.Wait{For: circuit.ForPerson, Reason: err.Error(), Line: "outside agent", Until: t.env.Clock.Now().Add(time.Minute)}
}

// permits sees to it that what a person has approved is permitted once.
type permits struct {
	*turn
	mu   sync.Mutex
	used []string
}

var errUnused = errors.New("no such permit was used")

func (p *permits) next(do func() (circuit.Result, error)) circuit.Step {
	return circuit.Step{
		Name: fmt.Sprint("permit ", len(p.used)+1), Kind: "permit",
		Do: func(context.Context, string) (circuit.Result, error) { return do() },
	}
}

// recall finds the permits that earlier runs of this turn have used.
func (p *permits) recall(ctx context.Context) error {
	for {
		request, err := p.in.Step(ctx, p.next(func() (circuit.Result, error) { return circuit.Result{}, errUnused }))
		if errors.Is(err, errUnused) {
			return nil
		} else if err != nil {
			return err
		}
		p.used = append(p.used, string(request))
	}
}

func (p *permits) permit(ctx context.Context, r acp.Request) (bool, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	request := strings.TrimSpace(r.Title + " " + string(r.Input))
	if slices.Contains(p.used, request) {
		return false, nil
	}
	about := fmt.Sprintf("of %.6x", sha256.Sum256([]byte(request)))
	if approved, err := p.in.Approval(ctx, about, fmt.Sprintf("%s wants its outside agent to: %s", p.in.Node.ID, request)); err != nil || !approved {
		return false, err
	}
	_, err := p.in.Step(ctx, p.next(func() (circuit.Result, error) { return circuit.Result{Value: []byte(request)}, nil }))
	p.used = append(p.used, request)
	return err == nil, err
}
