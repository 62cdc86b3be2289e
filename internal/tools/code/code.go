// Package code gives an agent the tools that run its code and its skills'
// scripts in the sandbox, and that load its skills. It knows no model and no
// circuit, and does not decide which of them an agent is granted.
package code

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/agentdir"
	"github.com/myelin/myelin/internal/privacy/guest"
	"github.com/myelin/myelin/internal/privacy/marks"
	"github.com/myelin/myelin/internal/tools/sandbox"
)

// Tools returns code.run, and the skills' tools if the agent has a use for them.
// The folder project is hidden from all code.
func Tools(a *agentdir.Agent, project string, ledger *marks.Ledger) []tool.Tool {
	r := runner{a, project, ledger}
	tools := []tool.Tool{tool.Alone(tool.New("code.run", "Run code in your workspace. Print what you want to see.", r.runCode))}
	if len(a.Skills) > 0 {
		tools = append(tools, tool.Local(tool.ReadOnly(tool.New("skills.load", "Read a skill's instructions.", r.loadSkill))))
	}
	if slices.ContainsFunc(a.Skills, func(s agentdir.Skill) bool { return len(s.Scripts) > 0 }) {
		tools = append(tools, tool.Alone(tool.New("skills.run", "Run a skill's script in your workspace.", r.runScript)))
	}
	return tools
}

type runner struct {
	agent   *agentdir.Agent
	project string
	marks   *marks.Ledger
}

type codeArgs struct {
	Language string `json:"language,omitempty" jsonschema:"python (default), javascript or sh"`
	Code     string `json:"code"`
	Input    string `json:"input,omitempty" jsonschema:"stdin"`
}

func (r runner) runCode(ctx context.Context, c tool.Call, args codeArgs) (result, error) {
	if strings.TrimSpace(args.Code) == "" {
		return result{}, tool.Failf("code is empty")
	}
	switch strings.ToLower(strings.TrimSpace(args.Language)) {
	case "", "python", "python3", "py":
		return r.run(ctx, c, sandbox.Python, sandbox.Job{Args: []string{"-c", args.Code}, Input: args.Input})
	case "javascript", "js", "node":
		return r.run(ctx, c, sandbox.Node, sandbox.Job{Args: []string{"--eval=" + args.Code}, Input: args.Input})
	case "sh", "shell":
		return r.run(ctx, c, shell, sandbox.Job{Args: []string{"-c", "--", args.Code}, Input: args.Input})
	}
	return result{}, tool.Failf("there is no language %q; use python, javascript or sh", args.Language)
}

type finder func(context.Context) (sandbox.Interpreter, error)

func shell(context.Context) (sandbox.Interpreter, error) { return sandbox.Shell, nil }

type result struct {
	sandbox.Result
	Untrusted string `json:"untrusted,omitempty"`
}

// maxArgs is under Linux's limit on one argument.
const maxArgs = 120_000

func (r runner) run(ctx context.Context, c tool.Call, find finder, job sandbox.Job) (out result, err error) {
	if all := strings.Join(job.Args, " "); len(all) > maxArgs {
		return out, tool.Failf("the code or arguments are over %d bytes; pass data as input, or in a file", maxArgs)
	} else if strings.ContainsRune(all, 0) {
		return out, tool.Failf("the code or arguments hold a NUL character; write it as an escape")
	}
	config := r.agent.Config.Sandbox
	job.Workspace, job.Network = guest.Workspace(r.agent.Workspace(), c.Audience), config.Network
	job.Limits = sandbox.Limits{
		MemoryMB: config.MaxMemoryMB, DiskMB: config.MaxDiskMB, Processes: config.MaxProcesses,
		Timeout: time.Duration(min(config.TimeoutSec, 1e9) * float64(time.Second)),
	}
	// Each is named, since any of them may be a link to another place.
	job.Hidden = []string{r.agent.Dir}
	for _, name := range []string{".", ".env", "data", "data/state", "data/agents"} {
		job.Hidden = append(job.Hidden, filepath.Join(r.project, name))
	}
	if err := os.MkdirAll(job.Workspace, 0o755); err != nil {
		return out, tool.Failf("the workspace cannot be made: %v", err)
	}
	// Code may read any file of the workspace, and copy it to any other.
	if out.Untrusted = r.marks.In(job.Workspace); config.Network {
		out.Untrusted = "code with network access"
	}
	done, err := r.marks.Track(job.Workspace, cmp.Or(c.Untrusted, out.Untrusted))
	if err != nil {
		return out, tool.Failf("nothing was run: %v", err)
	}
	defer func() { _ = done() }() // if it fails, the whole workspace stays marked
	if job.Interpreter, err = find(ctx); err == nil {
		out.Result, err = sandbox.Run(ctx, job)
	}
	if ctx.Err() != nil {
		return out, ctx.Err()
	} else if err != nil {
		return out, tool.Failf("nothing was run: %v", err)
	}
	return out, nil
}
