package cmd

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/internal/project"
)

func (c *cli) whyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "why PATH",
		Short: "Say where a file came from, what it cost, and what became of it",
		Args:  cobra.ExactArgs(1),
		RunE: c.onFile(func(_ context.Context, _ *project.Project, r *circuit.Reader, path string, _ []string) error {
			e, err := r.Why(path)
			if err != nil {
				return err
			}
			return c.show(e, func() { c.sayWhy(e) })
		}),
	}
}

func (c *cli) sayWhy(e circuit.Explanation) {
	root := e.Chain[0]
	c.say("%s v%d, from %s at %s", root.Path, root.Version, author(root.Node), root.Time.Format(time.DateTime))
	for i, link := range e.Chain[1:] {
		c.sayLink(i+1, link, fmt.Sprintf("%s v%d", link.Path, link.Version))
	}
	if source := e.Chain[len(e.Chain)-1].Untrusted; source != "" {
		c.say("\nUntrusted: it may hold a stranger's words, from %s.", source)
	}
	if len(e.Effects) == 0 {
		return
	}
	c.say("\nWhat became of it:")
	for _, effect := range e.Effects {
		what := fmt.Sprintf("%s v%d", effect.Path, effect.Version)
		if effect.Path == "" {
			what = "(" + strings.TrimSuffix(effect.State+": "+effect.Reason, ": ") + ")"
		} else if effect.Reason != "" {
			what += " (" + effect.Reason + ")"
		}
		c.sayLink(effect.Depth, effect.Link, what)
	}
	if e.More {
		c.say("  and more; ask why of one of these files")
	}
}

func (c *cli) sayLink(depth int, link circuit.Link, what string) {
	indent := strings.Repeat("  ", min(depth, 12))
	c.say("%s%s -> %s", indent, link.Node, what)
	for _, read := range link.Reads {
		c.say("%s   · read %s", indent, strings.TrimSuffix(fmt.Sprintf("%s v%d", read.Path, read.Version), " v0"))
	}
	for _, step := range link.Steps {
		facts := []string{time.Duration(step.Seconds * float64(time.Second)).Round(time.Millisecond).String()}
		if tokens := step.Meters[circuit.MeterTokens]; tokens > 0 {
			facts = append(facts, count(tokens, "token"))
		}
		if step.Meters[circuit.MeterReused] > 0 {
			facts = []string{"reused"}
			if saved := step.Meters[circuit.SavedPrefix+circuit.MeterTokens]; saved > 0 {
				facts = append(facts, "saving "+count(saved, "token"))
			}
		}
		if step.State != "finished" {
			facts = append(facts, strings.TrimSuffix(step.State+": "+step.Error, ": "))
		}
		c.say("%s   · %s (%s)", indent, step.Name, strings.Join(facts, ", "))
	}
}

func author(node string) string {
	if node == "" {
		return "outside"
	}
	return node
}
