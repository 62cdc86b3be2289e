package staff

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/agentdir"
	"github.com/myelin/myelin/internal/base/durable"
	"github.com/myelin/myelin/topology"
)

// These keep a model from hiring without end.
const (
	maxChildren = 12
	maxLevels   = 5
	maxCompany  = 100
)

// These files name the call that made a folder or archived it. They move with the
// folder, so a call that is repeated after a crash finds its own work.
const (
	hiredMark     = ".hired"
	dismissedMark = ".dismissed"
)

// An office is a manager's tools of one rank.
type office struct {
	manager
	rank string
}

func (o office) tools() []tool.Tool {
	kind := o.rank + " agent"
	if o.kind() == "" {
		kind = "agent"
	}
	return []tool.Tool{
		writing(o.manager, o.rank+".create", "Hire a new "+kind+" as your child. Then write to it with agent.send.", o.create),
		writing(o.manager, o.rank+".redefine", "Change one "+kind+" below you. What you leave out stays; \"none\" empties a text.", o.redefine),
		writing(o.manager, o.rank+".destroy", "Dismiss one "+kind+" below you, and all below it.", o.destroy),
	}
}

// kind is the type of the agents that the office manages, or "" for any.
func (o office) kind() string {
	if o.rank == ranks[0] {
		return ""
	}
	return o.rank
}

type createArgs struct {
	ID    string `json:"id" jsonschema:"letters, digits and -"`
	Rules string `json:"rules" jsonschema:"its purpose, then its rules"`
	terms
}

type redefineArgs struct {
	ID    string `json:"id"`
	Rules string `json:"rules,omitempty"`
	terms
}

type destroyArgs struct {
	ID string `json:"id"`
}

// hired is what an agent has become.
type hired struct {
	ID           string   `json:"id"`
	Tools        []string `json:"tools,omitempty"`
	TokensPerDay int64    `json:"tokens_per_day,omitempty"`
	Warnings     []string `json:"warnings,omitempty"`
}

func hiredAs(a *agentdir.Agent) hired {
	return hired{a.ID, a.Listed, a.Config.TokensPerDay, a.Warnings}
}

func (o office) create(c tool.Call, args createArgs) (hired, error) {
	if err := agentdir.CheckID(args.ID); err != nil {
		return hired{}, tool.Failf("%v", err)
	}
	if o.marked(c, filepath.Join(o.Root, args.ID), hiredMark) {
		child, err := agentdir.Load(o.Root, args.ID, nil)
		if err != nil {
			return hired{}, tool.Failf("%s was hired, but is broken now: %v", args.ID, err)
		}
		return hiredAs(child), nil
	}
	if err := o.hasRoomFor(args.ID); err != nil {
		return hired{}, err
	}
	files, child, err := o.draft(args.ID, args.Rules, args.terms, nil)
	if err != nil {
		return hired{}, err
	}
	files[hiredMark] = o.mark(c)
	if err = agentdir.Create(o.Root, args.ID, files); errors.Is(err, fs.ErrExist) {
		err = errTaken(args.ID)
	}
	return hiredAs(child), err
}

func errTaken(id string) error { return tool.Failf("the id %q is taken; choose another", id) }

func (m manager) hasRoomFor(id string) error {
	family := agentdir.ReadFamily(m.Root)
	for other, config := range family {
		// An agent that names an absent parent would fall to whoever took that name.
		if slices.Contains([]string{topology.Fold(other), topology.Fold(config.ParentID)}, topology.Fold(id)) {
			return errTaken(id)
		}
	}
	line := append([]string{m.ID}, family.Ancestors(m.ID)...)
	switch {
	case len(family.Children(m.ID)) >= maxChildren:
		return tool.Failf("you have %d children, which is the most; redefine or destroy one", maxChildren)
	case len(line) >= maxLevels:
		return tool.Failf("agents go %d levels deep at most, so you cannot hire; ask your parent to", maxLevels)
	case len(Team(family, line[len(line)-1])) >= maxCompany:
		return tool.Failf("your company has %d agents, which is the most; redefine or destroy one", maxCompany)
	}
	return nil
}

func (o office) redefine(_ tool.Call, args redefineArgs) (hired, error) {
	if err := o.manages(agentdir.ReadFamily(o.Root), args.ID); err != nil {
		return hired{}, err
	}
	before, err := agentdir.Load(o.Root, args.ID, nil)
	if err != nil {
		return hired{}, tool.Failf("a person must mend %s first: %v", args.ID, err)
	}
	if power := o.lacks(before, before.Listed); power != "" {
		return hired{}, tool.Failf("%s has %s, so only a person may change it", args.ID, power)
	}
	files, after, err := o.draft(args.ID, args.Rules, args.terms, before)
	if err != nil {
		return hired{}, err
	}
	return hiredAs(after), agentdir.Rewrite(o.Root, args.ID, files)
}

type dismissed struct {
	Archived string `json:"archived"`
}

func (o office) destroy(c tool.Call, args destroyArgs) (dismissed, error) {
	archive := filepath.Join(o.Root, ".archive")
	entries, _ := os.ReadDir(archive) // there may be none yet
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), args.ID+"-") && o.marked(c, filepath.Join(archive, entry.Name()), dismissedMark) {
			return dismissed{args.ID}, nil
		}
	}
	family := agentdir.ReadFamily(o.Root)
	if err := o.manages(family, args.ID); err != nil {
		return dismissed{}, err
	}
	if err := durable.WriteFile(filepath.Join(o.Root, args.ID, dismissedMark), o.mark(c)); err != nil {
		return dismissed{}, err
	}
	for _, id := range Team(family, args.ID) {
		if _, err := agentdir.Archive(o.Root, id, o.Now()); err != nil {
			return dismissed{}, fmt.Errorf("archiving %s: %w", id, err)
		}
	}
	return dismissed{args.ID}, nil
}

func (o office) manages(family agentdir.Family, id string) error {
	switch {
	case id == o.ID:
		return tool.Failf("you cannot change or destroy yourself; ask your parent or a person")
	case !slices.Contains(below(family, o.ID), id) || slices.Contains(family.Ancestors(o.ID), id):
		return tool.Failf("%.70q is not below you; agent.list shows your children", id)
	case o.kind() != "" && family[id].Type != o.kind():
		return tool.Failf("%s has the type %q, and this tool manages only the type %q", id, family[id].Type, o.kind())
	}
	return nil
}

// Team lists an agent and all below it, the lowest first: archived in that order,
// none is ever without its parent.
func Team(family agentdir.Family, id string) []string {
	team := []string{id}
	for i := 0; i < len(team); i++ {
		team = append(team, slices.DeleteFunc(family.Children(team[i]), func(child string) bool { return child == id })...)
	}
	slices.Reverse(team)
	return team
}

func below(family agentdir.Family, id string) []string {
	team := Team(family, id)
	return team[:len(team)-1]
}

func (m manager) mark(c tool.Call) []byte {
	return fmt.Appendf(nil, "by %s, in call %s\n", m.ID, c.Key)
}

func (m manager) marked(c tool.Call, dir, name string) bool {
	content, _ := os.ReadFile(filepath.Join(dir, name)) // most folders have none
	return c.Key != "" && slices.Equal(content, m.mark(c))
}
