package cmd

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/myelin/myelin/internal/base/wording"
	"github.com/myelin/myelin/internal/project"
	"github.com/myelin/myelin/topology"
)

type graph struct {
	Nodes []graphNode     `json:"nodes"`
	Edges []topology.Edge `json:"edges"`
}

type graphNode struct {
	ID    string   `json:"id"`
	Type  string   `json:"type"`
	Watch []string `json:"watch"`
	Emit  []string `json:"emit"`
}

func (c *cli) graphCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "graph",
		Short: "Show the nodes, and the edges that their paths make",
		Args:  cobra.NoArgs,
		RunE: c.inProject(func(_ context.Context, p *project.Project, _ []string) error {
			draw := map[string]func(graph){"text": c.graphText, "mermaid": c.graphMermaid, "dot": c.graphDot}[format]
			if c.json = c.json || format == "json"; draw == nil && format != "json" {
				return usage("unknown format %q; use text, mermaid, dot or json", format)
			}
			t, err := p.Topology()
			if err != nil {
				return err
			}
			g := graph{Nodes: []graphNode{}, Edges: append([]topology.Edge{}, t.Edges()...)}
			for _, n := range t.Nodes {
				g.Nodes = append(g.Nodes, graphNode{n.ID, n.Type, wording.Strings(n.Watch), wording.Strings(n.Writes())})
			}
			return c.show(g, func() { draw(g) })
		}),
	}
	cmd.Flags().StringVar(&format, "format", "text", "text, mermaid, dot or json")
	return cmd
}

func (c *cli) graphText(g graph) {
	for _, n := range g.Nodes {
		c.say("%s (%s)\n  watch  %s", n.ID, n.Type, strings.Join(n.Watch, ", "))
		if len(n.Emit) > 0 {
			c.say("  emit   %s", strings.Join(n.Emit, ", "))
		}
		for _, e := range g.Edges {
			if e.From == n.ID {
				c.say("  -> %s  by %s", e.To, e.Pattern)
			}
		}
	}
}

// graphMermaid numbers the nodes, because an id such as "end" is a word of Mermaid's own.
func (c *cli) graphMermaid(g graph) {
	escape := strings.NewReplacer(`#`, "#35;", `"`, "#34;", "*", "#42;", "<", "#60;", "`", "#96;").Replace
	numbers := map[string]int{}
	c.say("flowchart LR")
	for i, n := range g.Nodes {
		numbers[n.ID] = i
		c.say(`  n%d["%s (%s)"]`, i, n.ID, n.Type)
	}
	for _, e := range g.Edges {
		c.say(`  n%d -->|"%s"| n%d`, numbers[e.From], escape(e.Pattern), numbers[e.To])
	}
}

func (c *cli) graphDot(g graph) {
	c.say("digraph circuit {\n  rankdir=LR;\n  node [shape=box];")
	for _, n := range g.Nodes {
		c.say("  %q [label=%q];", n.ID, n.ID+"\n"+n.Type)
	}
	for _, e := range g.Edges {
		c.say("  %q -> %q [label=%q];", e.From, e.To, e.Pattern)
	}
	c.say("}")
}
