package cmd

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/base/wording"
	"github.com/myelin/myelin/internal/project"
)

type agentReport struct {
	ID        string       `json:"id"`
	Prompt    string       `json:"prompt"`
	Cuts      []string     `json:"cuts"`
	Tools     []agentTool  `json:"tools"`
	Skills    []agentSkill `json:"skills"`
	Checklist []agentCheck `json:"checklist"`
	Warnings  []string     `json:"warnings"`
}

type agentTool struct {
	Name    string          `json:"name"`
	Help    string          `json:"help"`
	Schema  json.RawMessage `json:"schema"`
	Confirm bool            `json:"confirm"`
}

type agentSkill struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Scripts     []string `json:"scripts,omitempty"`
}

type agentCheck struct {
	When  string   `json:"when"`
	Cron  string   `json:"cron,omitempty"`
	Zone  string   `json:"zone,omitempty"`
	Items []string `json:"items"`
	Notes []string `json:"notes,omitempty"`
}

func (c *cli) showAgent(ctx context.Context, p *project.Project, args []string) error {
	b, err := p.Brief(ctx, args[0])
	pending, partial := errors.AsType[*tool.Pending](err)
	if err != nil && (!partial || b.Agent == nil) {
		return err
	}
	r := agentReport{
		ID: b.Agent.ID, Prompt: b.Prompt, Cuts: append([]string{}, b.Cuts...), Warnings: warningsOf(c.findings(p), b.Agent.ID),
		Tools: []agentTool{}, Skills: []agentSkill{}, Checklist: []agentCheck{},
	}
	if partial {
		r.Warnings = append(r.Warnings, "some tools are not shown, and a turn would wait, because "+pending.Reason)
	}
	for _, spec := range b.Tools {
		r.Tools = append(r.Tools, agentTool{spec.Name, spec.Help, spec.Schema, b.Agent.Confirms(spec.Name)})
	}
	for _, skill := range b.Agent.Skills {
		r.Skills = append(r.Skills, agentSkill{skill.Name, skill.Description, skill.Scripts})
	}
	for _, check := range b.Agent.Checklist {
		r.Checklist = append(r.Checklist, agentCheck{check.Name, check.Cron, check.Zone, check.Items, check.Notes})
	}
	return c.show(r, func() { c.sayAgent(r) })
}

func (c *cli) sayAgent(r agentReport) {
	var tools, skills, checks []string
	for _, t := range r.Tools {
		if t.Confirm {
			t.Name += " (needs approval)"
		}
		tools = append(tools, t.Name+"\t"+wording.OneLine(t.Help))
	}
	for _, s := range r.Skills {
		skills = append(skills, s.Name+"\t"+wording.OneLine(s.Description))
	}
	for _, check := range r.Checklist {
		if strings.HasPrefix(check.When, "cron-") { // such a name says nothing
			check.When = strings.TrimSpace(check.Cron + " " + check.Zone)
		}
		for _, item := range check.Items {
			checks = append(checks, check.When+"\t"+wording.OneLine(item))
		}
	}
	c.say("=== Prompt\n%s", strings.TrimSuffix(r.Prompt, "\n"))
	for _, part := range []struct {
		title string
		rows  []string
	}{{"Cut to fit the context", r.Cuts}, {"Tools", tools}, {"Skills", skills}, {"Checklist", checks}, {"Warnings", r.Warnings}} {
		if len(part.rows) > 0 {
			c.say("\n=== %s", part.title)
			c.table(part.rows)
		}
	}
}
