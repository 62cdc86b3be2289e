package project

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/rs/zerolog"

	"github.com/myelin/myelin/apps"
	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/internal/author/lint"
	"github.com/myelin/myelin/internal/tools/toolbox"
	"github.com/myelin/myelin/topology"
)

// Check finds all that [Project.Load] does, and also what would not stop a run:
// doubtful wiring, and faults in files that can be mended meanwhile. It reads
// only the project's own files. The Topology is nil if a finding is an error.
func (p *Project) Check() (*topology.Topology, topology.Findings) {
	t, findings := topology.Draft(p.Dir, p.kinds.Catalog(p.Env))
	if t == nil {
		return nil, findings
	}
	findings = append(findings, lint.Warnings(t)...)
	tools := p.kinds.tools(t)
	in := topology.Inspection{
		Commands:    t.Commands,
		CheckCall:   func(command string, args topology.Values) error { return tools.CheckCall(nil, command, args) },
		Read:        func(file string) ([]byte, string, error) { return p.readInCircuit(t, file) },
		ReadProject: func(name topology.ProjectFile) ([]byte, error) { return p.readRegular(string(name)) },
	}
	for _, n := range t.Nodes {
		if n.Spec.Inspect != nil {
			findings = append(findings, n.Spec.Inspect(n.Config, in)...)
		}
	}
	if findings = findings.Sorted(); findings.Err() != nil {
		return nil, findings
	}
	return t, findings
}

// readInCircuit takes for absent what is on a mount.
func (p *Project) readInCircuit(t *topology.Topology, file string) (content []byte, name string, err error) {
	name = path.Join("data", "kernel", file)
	if t.MountOf(file) != nil {
		return nil, name, fs.ErrNotExist
	}
	content, err = p.readRegular(name)
	return content, name, err
}

// readRegular takes for absent what the kernel would not open either.
func (p *Project) readRegular(name string) ([]byte, error) {
	full := filepath.Join(p.Dir, filepath.FromSlash(name))
	if info, err := os.Lstat(full); err == nil && !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	return os.ReadFile(full)
}

// appTools builds the apps only to ask them, which opens nothing.
func (k Kinds) appTools(configured []topology.App) (tool.Set, error) {
	tools := tool.Set{}
	for _, entry := range configured {
		kind := k.Apps[slices.IndexFunc(k.Apps, func(kind apps.Kind) bool { return kind.Spec().Name == entry.Name })]
		app, err := kind.Build(entry.Config, apps.Env{Clock: circuit.SystemClock{}, Log: zerolog.Nop()})
		if err != nil {
			return nil, fmt.Errorf("app %s: %w", entry.Name, err)
		}
		for _, command := range app.Commands() {
			tools[command.Spec().Name] = command
		}
	}
	return tools, nil
}

func (k Kinds) commands(configured []topology.App) ([]string, error) {
	tools, err := k.appTools(configured)
	return tools.Names(), err
}

// tools gives nil if the apps have an error of their own.
func (k Kinds) tools(t *topology.Topology) *toolbox.Catalog {
	if t.Commands == nil {
		return nil
	}
	tools, _ := k.appTools(t.Apps) // they were built once for t.Commands
	return &toolbox.Catalog{Apps: tools, Servers: t.MCPServers, Mounts: t.Mounts}
}
