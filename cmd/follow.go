package cmd

import (
	"cmp"
	"context"
	"strings"

	"github.com/myelin/myelin/bridge"
	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/internal/project"
	"github.com/myelin/myelin/nodes"
)

// follow returns when an event's work has ended or has to wait. It calls heard
// with each reply.
func (c *cli) follow(ctx context.Context, p *project.Project, event bridge.Event, heard func(string)) (sent, error) {
	report := sent{ID: event.ID, Replies: []string{}}
	running, err := p.Follow(ctx, event, func(progress circuit.Progress) {
		report.Path, report.Waiting, report.Failed = cmp.Or(progress.Path, event.Path()), progress.Waits, progress.Failures
		texts, failures := replies(progress)
		report.Failed = append(report.Failed, failures...)
		for _, reply := range texts[min(len(report.Replies), len(texts)):] {
			report.Replies = append(report.Replies, reply)
			heard(reply)
		}
	})
	if err == nil && !running {
		report.Waiting = append(report.Waiting, circuit.Holdup{Node: "the circuit", Reason: "it is not running; start it with " + c.typed("run")})
	}
	return report, err
}

func outcome(failed, waiting bool) error {
	switch {
	case failed:
		return exit{code: exitFailure}
	case waiting:
		return exit{code: exitWaiting}
	}
	return nil
}

// replies returns what was said, and the commands that failed with nothing said after.
func replies(progress circuit.Progress) (texts []string, failures []circuit.Holdup) {
	for _, step := range progress.Effects {
		result, _ := nodes.ResultOf(step)
		if text, said := result.Said(); said {
			texts, failures = append(texts, text), nil
		} else if result.Status == nodes.Failed {
			failures = append(failures, circuit.Holdup{Node: result.Command, Reason: result.Error})
		}
	}
	return texts, failures
}

func explainWaits(p *project.Project, report sent, say func(string, ...any)) {
	for _, h := range report.Waiting {
		say("Your message is kept, and waits for %s: %s", h.Node, h.Reason)
		// A server that is down cannot say which model it lacks.
		if strings.Contains(h.Reason, "install Ollama") {
			say("To get a model, run `ollama pull %s` once Ollama is up.", p.ModelOf(h.Node))
		}
	}
}

// explainEnd reports failures and silence. why is how to learn more.
func (c *cli) explainEnd(report sent, why string) {
	for _, h := range report.Failed {
		c.note("%s failed: %s", h.Node, h.Reason)
	}
	if len(report.Replies)+len(report.Waiting)+len(report.Failed) == 0 {
		c.note("There was no reply. To see what became of it: %s", why)
	}
}
