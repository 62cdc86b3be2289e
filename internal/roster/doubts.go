package roster

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/agentdir"
	"github.com/myelin/myelin/nodes/model"
	"github.com/myelin/myelin/topology"
)

// doubt records what is odd in a folder, and does not stop its agent.
func (r *roster) doubt(a *agentdir.Agent) {
	var channels []string
	for _, app := range r.topology.Apps {
		channels = append(channels, app.Name)
	}
	doubts := slices.Concat(a.Warnings, r.family.Warnings(a.ID, channels))
	for _, name := range a.Listed {
		if err := r.toolExists(a, name); err != nil && slices.Contains(a.Config.Tools, name) {
			doubts = append(doubts, "config.json: "+err.Error())
		} else if err != nil {
			doubts = append(doubts, a.Sections[0].File+": "+err.Error())
		}
	}
	_, known := r.topology.Models[a.Config.Model]
	if !known && len(a.Config.Kernel.ACP) == 0 && (len(r.topology.Models) > 0 || a.Config.Model != model.Default) {
		doubts = append(doubts, fmt.Sprintf("config.json: unknown model %q, so the agent's work waits; %s", a.Config.Model,
			suggest(a.Config.Model, slices.Sorted(maps.Keys(r.topology.Models)), "add it under models in topology.yaml, or set model to a name there")))
	}
	for _, doubt := range doubts {
		f := placed(a.ID, doubt)
		f.Warning = true
		r.Findings = append(r.Findings, f)
	}
}

// placed makes a finding of a message that may begin with its place, as in "config.json:3:1: ...".
func placed(id, message string) topology.Finding {
	place, rest, found := strings.Cut(message, ": ")
	name, position, _ := strings.Cut(place, ":")
	if !found || strings.Contains(name, " ") || path.Ext(name) == "" {
		return topology.Finding{File: path.Join(Folder, id), Message: message}
	}
	f := topology.Finding{File: path.Join(Folder, id, name), Column: 1, Message: rest}
	if _, _ = fmt.Sscanf(position, "%d:%d", &f.Line, &f.Column); f.Line == 0 {
		f.Column = 0
	}
	return f
}

// toolExists takes a name or a pattern. What an MCP server has is taken on trust.
func (r *roster) toolExists(a *agentdir.Agent, pattern string) error {
	known := slices.Clone(r.topology.Commands)
	if known == nil { // the apps have an error of their own
		return nil
	}
	for _, e := range a.Config.API.Endpoints {
		known = append(known, "api."+e.Name)
	}
	server, _, _ := strings.Cut(pattern, ".")
	_, shared := r.topology.MCPServers[server]
	_, own := a.Config.MCP.Servers[server]
	if shared || own || slices.ContainsFunc(known, func(name string) bool {
		return tool.Matches(name, pattern) || name == agentdir.Canonical(pattern)
	}) {
		return nil
	}
	return fmt.Errorf("unknown tool %q; %s", pattern, suggest(pattern, known, "add its app or MCP server to topology.yaml, or remove it"))
}

// checkWritten checks a node of type agent that the author wrote.
func (r *roster) checkWritten(n *topology.Node) topology.Findings {
	if _, exists := r.family[n.Agent]; !exists {
		f := n.Finding("config.agent", "there is no agent %q in %s; %s", n.Agent, Folder,
			suggest(n.Agent, slices.Sorted(maps.Keys(r.family)), "make it with: myelin agent create "+n.Agent))
		f.Tolerated = true // an agent can be destroyed while the circuit runs
		return topology.Findings{f}
	}
	if p, ok := n.Match("mail/" + n.Agent + "/any.json"); ok && n.When == nil {
		return topology.Findings{n.Warning(p, "the node %q already gives this agent its mail, so each message is answered twice; watch other files here",
			cmp.Or(r.nodes[n.Agent], n.Agent))}
	}
	return nil
}

func suggest(word string, known []string, cure string) string {
	if near := topology.Nearest(word, known); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return cure
}
