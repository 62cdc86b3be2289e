package project_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/internal/project"
)

const rulesFile = "data/kernel/reflexes/rules.json"

// toCheck makes a project of a topology, and of other files given as name and content.
func toCheck(t *testing.T, source string, files ...string) *project.Project {
	dir := t.TempDir()
	for files = append(files, project.TopologyFile, source); len(files) > 0; files = files[2:] {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, files[0])), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, files[0]), []byte(files[1]), 0o600))
	}
	p, err := project.Open(dir, project.BuiltIn())
	require.NoError(t, err)
	return p
}

// nodeLines puts the first node on line 2.
func nodeLines(nodes ...string) string { return "nodes:\n- {" + strings.Join(nodes, "}\n- {") + "}\n" }

func TestErrorsThatStopARun(t *testing.T) {
	const (
		first  = `id: first, type: fanout, watch: inbox/*, emit: a/*`
		second = `id: x, watch: a/*, emit: b/*, `
		mount  = "mounts: {notes: /nowhere}"
	)
	for source, want := range map[string]string{
		nodeLines(first, second+`type: prompt, config: {prompt_file: broken.txt}`):      `3:70: error: broken.txt: template line 2: `,
		nodeLines(first, second+`type: template, config: {template_file: broken.txt}`):  `broken.txt: template line 2: `,
		nodeLines(first, second+`type: template, config: {template_file: slip.txt}`):    `slip.txt: a template has no .txet; did you mean .text?`,
		nodeLines(first, second+`type: template, config: {template_file: data}`):        `not a regular file`,
		nodeLines(first, second+`type: prompt, config: {prompt: "{{.txet}}"}`):          `3:65: error: a template has no .txet`,
		nodeLines(first, second+`type: prompt, config: {prompt: '{{expr "dco.a"}}'}`):   `did you mean "doc"?`,
		nodeLines(`id: x, type: fanout, watch: inbox/*, emit: "{{.vendor}}/*"`):         `write .doc.vendor`,
		nodeLines(first, second+`type: fanout, config: {from: frist}`):                  `from names "frist", which is no enabled node; did you mean "first"?`,
		nodeLines(first+`, config: {from: x}`, second+`type: fanout`):                   `from names "x", whose files never lead to "first"`,
		nodeLines(first, second+`type: fanout, when: from.x.doc.ok`):                    `from names "x"`,
		nodeLines(first, second+`type: prompt, config: {prompt: "{{.from.y.text}}"}`):   `from names "y"`,
		nodeLines(second+`type: gather`, `id: y, type: fanout, watch: b/*, emit: a/*`):  `"x" is on a cycle`,
		nodeLines(`id: a, type: heartbeat`, `id: b, type: heartbeat`):                   `3:3: error: "a" already ticks in heartbeat/tick.json`,
		nodeLines(`id: x, type: terminal, watch: "**/*.md"`) + mount:                    `2:34: error: a terminal deletes what it watches`,
		nodeLines(`id: x, type: fanout, watch: inbox/*, emit: [a/*, notes/*]`) + mount:  `2:53: error: emit "notes/*" is on the read-only mount`,
		nodeLines(`id: x, type: fanout, watch: inbox/*, emit: Notes/*`) + mount:         `only in letter case`,
		nodeLines(first, second+`type: call, config: {tool: chat.sned}`):                `did you mean "chat.send"?`,
		nodeLines(`id: x, type: expander, config: {commands: [alarm.set, diary.read]}`): `2:58: error: unknown command "diary.read"; add its app`,

		nodeLines(first, second+`type: call, config: {tool: chat.send, args: {text: "{{.naem}}"}}`): `did you mean .name?`,
	} {
		loaded, findings := toCheck(t, source, "broken.txt", "a\n{{if}}", "slip.txt", "{{.txet}}", rulesFile, "").Load()
		assert.Nil(t, loaded, source)
		assert.Len(t, findings, 1, source)
		assert.ErrorContains(t, findings.Err(), want, source)
	}
}

func TestWarnings(t *testing.T) {
	const (
		there = `id: there, type: fanout, watch: [inbox/*, a/*], emit: b/*`
		back  = `id: back, type: fanout, watch: b/*, emit: a/*`
		judge = `id: back, type: switch, watch: b/*, config: {cases: `
	)
	for source, want := range map[string]string{
		nodeLines(`id: p, type: planner`, `id: x, type: terminal, watch: plan/plan_*.json`): `3:34: warning: nothing emits plan/plan_*.json, which "x" watches; the nearest emit is plans/plan_*.json, from "p"`,
		nodeLines(`id: x, type: executor`):                                                  `2:3: warning: nothing emits actions/action_*.json`,
		nodeLines(`id: x, type: fanout, watch: a/*, emit: a/x_*`):                           `its own writes do not wake a node`,
		nodeLines(there, back):                                                              `the cycle there -> back -> there`,
		nodeLines(there, back+`, when: round > 3`):                                          `the cycle there -> back -> there`,
		nodeLines(there, judge+`[{when: round < 3, emit: a/*}, {emit: a/*}]}`):              `the cycle there -> back -> there`,
		nodeLines(`id: r, type: reflex`, `id: p, type: planner`):                            `"r" and "p" both take inbox/event_*.json`,

		nodeLines(`id: a, type: fanout, watch: inbox/a*, emit: x.md`, `id: b, type: fanout, watch: inbox/b*, emit: X.md`): `3:48: warning: "a" also writes X.md`,

		nodeLines(there, back+`, when: round <= 3`):                                                    "",
		nodeLines(there, judge+`[{when: doc.bad && round < 3, emit: a/*}]}`):                           "",
		nodeLines(there, judge+`[{when: doc.ok || round >= 3, emit: c/*}, {emit: a/*}]}`):              "",
		nodeLines(`id: x, type: terminal, watch: [errors/**, notices/a/*, mail/b/*, intent/*.md]`):     "",
		nodeLines(`id: h, type: heartbeat`, `id: g, type: goal_generator`, `id: r, type: repair`):      "",
		nodeLines(`id: r, type: reflex, config: {otherwise: a/*}`, `id: p, type: planner, watch: a/*`): "",

		nodeLines(`id: x, type: fanout, watch: Notes/*, emit: out/*`) + "mounts: {notes: /nowhere, out: {path: /nowhere, writable: true}}": "",
		nodeLines(there, `id: x, type: fanout, watch: errors/**, emit: c/*, config: {from: there}`, back+`, when: round < 2`):              "",
	} {
		checked, findings := toCheck(t, source).Check()
		assert.NotNil(t, checked, source)
		if want == "" {
			assert.Empty(t, findings, source)
		} else if assert.Len(t, findings, 1, source) {
			assert.Contains(t, findings[0].String(), want, source)
		}
	}
}

func TestOneErrorHidesNoOtherFindingAndCausesNone(t *testing.T) {
	_, findings := toCheck(t, nodeLines(
		`id: a, type: fanuot, watch: inbox/*, emit: a/*`,
		`id: b, type: fanout, watch: a/*, emit: notes/*, config: {from: a}`,
		`id: r, type: reflex`, `id: p, type: planner`,
	)+"mounts: {notes: /nowhere}", rulesFile, "[\n  {,}\n]").Check()
	var places []string
	for _, f := range findings {
		places = append(places, strings.Join(strings.Fields(f.String())[:2], " "))
	}
	assert.Equal(t, []string{"topology.yaml:2:17: error:", "topology.yaml:3:43: error:", "topology.yaml:5:3: warning:", rulesFile + ":2:4: error:"}, places)
}

func TestEveryBadRuleIsFoundButStopsNoRun(t *testing.T) {
	p := toCheck(t, nodeLines(`id: r, type: reflex`), rulesFile, "\ufeff"+`[
  {"pattern": "(?P<é>", "pattern_type": "regex", "response": "x"}, {"pattern": "b", "command": "chat.sned"},
  {"pattern": "c", "response": "{{.groups.a}} {{index .match 0}} {{.doc.type}}"},
  {"pattern": "d", "response": "{{.group.a}}"}
]`)
	checked, findings := p.Check()
	assert.Nil(t, checked)
	require.Len(t, findings, 3)
	assert.Contains(t, findings[0].String(), rulesFile+":2:3: error: rule 1: pattern: ")
	assert.Equal(t, rulesFile+`:2:68: error: rule 2: unknown command "chat.sned"; did you mean "chat.send"?`, findings[1].String())
	assert.Equal(t, rulesFile+":4:3: error: rule 4: a template has no .group; did you mean .groups?", findings[2].String())
	_, err := p.Topology()
	assert.NoError(t, err)
}

func TestEveryStarterPassesAStrictCheck(t *testing.T) {
	for _, name := range project.Starters() {
		p, err := project.Open(filepath.Join("..", "..", "data", "starters", name), project.BuiltIn())
		require.NoError(t, err)
		_, findings := p.Check()
		assert.Empty(t, findings, name)
	}
}
