package code

import (
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/agentdir"
	"github.com/myelin/myelin/internal/tools/sandbox"
	"github.com/myelin/myelin/topology"
)

type loadArgs struct {
	Name string `json:"name"`
	File string `json:"file,omitempty" jsonschema:"another file of the skill"`
}

type loaded struct {
	Text string `json:"text"`
	// Scripts are by skill.
	Scripts map[string][]string `json:"scripts,omitempty"`
}

func (r runner) loadSkill(_ context.Context, _ tool.Call, args loadArgs) (loaded, error) {
	skill, all, err := r.compose(args.Name)
	if err != nil {
		return loaded{}, err
	}
	if args.File != "" {
		text, err := readFile(skill, args.File)
		return loaded{Text: text}, err
	}
	var bodies []string
	scripts := map[string][]string{}
	for _, s := range all {
		bodies = append(bodies, "# Skill: "+s.Name+"\n\n"+strings.TrimSpace(s.Body))
		if len(s.Scripts) > 0 {
			scripts[s.Name] = s.Scripts
		}
	}
	return loaded{strings.Join(bodies, "\n\n"), scripts}, nil
}

// compose returns a skill, and the list of its dependencies that ends with it.
func (r runner) compose(name string) (agentdir.Skill, []agentdir.Skill, error) {
	all, err := r.agent.Compose(name)
	if err != nil {
		return agentdir.Skill{}, nil, tool.Failf("%v", err)
	}
	return all[len(all)-1], all, nil
}

const maxFile = 256 << 10

func readFile(skill agentdir.Skill, name string) (string, error) {
	root, err := os.OpenRoot(skill.Dir)
	if err != nil {
		return "", tool.Failf("skill %s cannot be opened: %v", skill.Name, err)
	}
	defer root.Close()
	f, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe must not hold up the turn
	if err != nil {
		return "", tool.Failf("skill %s has no file %q; give a path inside its folder", skill.Name, name)
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return "", tool.Failf("%q is not a file", name)
	}
	content, err := io.ReadAll(io.LimitReader(f, maxFile+1))
	switch {
	case err != nil:
		return "", tool.Failf("%q cannot be read: %v", name, err)
	case len(content) > maxFile:
		return "", tool.Failf("%q is over %d KB, too long to load", name, maxFile>>10)
	}
	text, err := topology.File{Content: content}.ReadText()
	if err != nil {
		return "", tool.Failf("%q is not text: %v", name, err)
	}
	return text, nil
}

type scriptArgs struct {
	Skill  string              `json:"skill"`
	Script string              `json:"script"`
	Args   []tool.NumberOrText `json:"args,omitempty"`
	Input  string              `json:"input,omitempty" jsonschema:"stdin"`
}

func (r runner) runScript(ctx context.Context, c tool.Call, args scriptArgs) (result, error) {
	skill, all, err := r.compose(args.Skill)
	if err != nil {
		return result{}, err
	}
	script, err := findScript(skill, args.Script)
	if err != nil {
		return result{}, err
	}
	job := sandbox.Job{Args: []string{path.Join(mountPoint(skill), script)}, Input: args.Input}
	for _, arg := range args.Args {
		job.Args = append(job.Args, string(arg))
	}
	var imports []string
	for _, s := range slices.Backward(all) {
		job.ReadOnly = append(job.ReadOnly, sandbox.Mount{From: s.Dir, At: mountPoint(s)})
		imports = append(imports, mountPoint(s), mountPoint(s)+"/scripts")
	}
	job.Env = []string{"PYTHONPATH=" + strings.Join(imports, ":"), "NODE_PATH=" + strings.Join(imports, ":")}
	if strings.EqualFold(path.Ext(script), ".py") {
		return r.run(ctx, c, sandbox.Python, job)
	}
	return r.run(ctx, c, sandbox.Node, job)
}

// mountPoint keeps skills side by side, so that ../other leads where it does outside.
func mountPoint(s agentdir.Skill) string { return "/skills/" + filepath.Base(s.Dir) }

// findScript takes a script's path, or its file name if no other has that.
func findScript(skill agentdir.Skill, name string) (string, error) {
	name = path.Clean(name)
	var near []string
	for _, script := range skill.Scripts {
		if script = filepath.ToSlash(script); script == name {
			return script, nil
		} else if strings.EqualFold(script, name) || strings.EqualFold(path.Base(script), name) {
			near = append(near, script)
		}
	}
	if len(near) == 1 {
		return near[0], nil
	}
	if len(skill.Scripts) == 0 {
		return "", tool.Failf("skill %s has no scripts; read it with skills.load", skill.Name)
	}
	return "", tool.Failf("skill %s has no script %q; it has %s", skill.Name, name, strings.Join(skill.Scripts, ", "))
}
