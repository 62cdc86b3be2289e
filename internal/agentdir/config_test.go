package agentdir_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/internal/agentdir"
)

func TestConfigRoundTrips(t *testing.T) {
	for _, text := range []string{
		``, `{}`, `{"confirm": []}`, `{"active_hours": "22:00-06:30"}`, `{"active_hours": {"start": "8am", "end": "24:00"}}`,
		`{"mcp": {"servers": []}}`, `{"mcp": {"servers": [{"name": "a", "command": "x"}]}, "mcpServers": {"b": {"command": "y"}}}`,
	} {
		a := load(t, files{"config.json": text})
		assert.Empty(t, a.Warnings, text)
		data, err := json.Marshal(a.Config)
		require.NoError(t, err)
		var back agentdir.Config
		require.NoError(t, json.Unmarshal(data, &back))
		assert.Equal(t, a.Config, back, text)
		assert.Equal(t, a.Config, load(t, files{"config.json": string(data)}).Config, text)
	}
}

func TestConfigErrors(t *testing.T) {
	for text, want := range map[string]string{
		"{\n  \"model\": \"a\",\n}":            "config.json:3:1: invalid character",
		`{"model":`:                            "config.json:1:9: unexpected end",
		`[]`:                                   "config.json:1:1: the settings must be one object",
		"{\n \"tools\": \"a\"}":                "config.json:2:2: tools has a JSON string; give a list",
		"{\"sandbox\": {\n\"maxDiskMB\": -1}}": "config.json:2:1: sandbox.maxDiskMB is negative",
		"{\"sandbox\": {\n\"maxDiskMB\": \"1\"}}":     "config.json:2:1: sandbox.maxDiskMB has a JSON string",
		`{ "active_hours": "9-25"}`:                   "config.json:1:3: active_hours is not understood",
		`{"mcp": {"servers": [{"command": "x"}]}}`:    "config.json:1:10: mcp.servers has a server named",
		`{"mcp": {"servers": {"a": {"args": "x"}}}}`:  "config.json:1:10: mcp.servers.args has a JSON string",
		`{"mcpServers": {"a": {}}}`:                   "config.json:1:2: mcpServers has no way to reach",
		`{"api": {"endpoints": [{"name": "stats"}]}}`: "config.json:1:10: api.endpoints has no address",
	} {
		_, err := agentdir.LoadConfig(folder(t, files{"config.json": text}), "ada")
		assert.ErrorContains(t, err, want)
	}
}

func TestUnknownKeysWarn(t *testing.T) {
	a := load(t, files{"config.json": `{"max_step": 3, "Model": "a", "model": "b",
"sandbox": {"netwrk": true}, "mcp": {"servers": [{"name": "a", "command": "x", "arg": [], "env": {"A": "b"}}]}}`})
	assert.Equal(t, []string{
		`config.json:1:2: unknown key "max_step" is ignored; did you mean "max_steps"?`,
		`config.json:1:31: key "model" is given twice; keep one`,
		`config.json:2:13: unknown key "sandbox.netwrk" is ignored; did you mean "network"?`,
		`config.json:2:80: unknown key "mcp.servers.arg" is ignored; did you mean "args"?`,
	}, a.Warnings)
	assert.Equal(t, 10, a.Config.MaxSteps)
}

func TestHours(t *testing.T) {
	office, night := agentdir.Hours{From: 9 * time.Hour, To: 18 * time.Hour}, agentdir.Hours{From: 22 * time.Hour, To: 9 * time.Hour}
	for hour := range 24 {
		at := time.Date(2026, 3, 1, hour, 0, 0, 0, time.FixedZone("east", 8*3600))
		assert.True(t, agentdir.Hours{}.Contains(at))
		assert.Equal(t, hour >= 9 && hour < 18, office.Contains(at), hour)
		assert.Equal(t, hour >= 22 || hour < 9, night.Contains(at), hour)
	}
}

func TestListedTools(t *testing.T) {
	a := load(t, files{"config.json": `{"tools": ["first", "a.one"]}`, "agent.md": "- no.before\n## 🛠 Available Tools:\n" +
		"Use no.prose well.\n- a.one: help, no.help\n  - path: an argument\n* `a.two` does it\n1. **a.three**：帮助\n- a.four：帮助\n" +
		"- `b.*`, `c`\n- d - help\n- Never use `no.never`\n- Note: careful\n- 不要乱用工具\n- use no.sentence\n<!--\n- no.comment\n-->\n" +
		"```\n- no.fence\n# Other\n```\n### More\n- Web:\n  - e.one\n### Do not use\n- no.sub\n## Tools (forbidden)\n- no.forbidden\n## Rules\n- no.after\n"})
	assert.Equal(t, []string{"first", "a.one", "a.two", "a.three", "a.four", "b.*", "c", "d", "e.one"}, a.Listed)
}

func TestHasAndConfirms(t *testing.T) {
	a := load(t, files{"config.json": `{"tools": ["role.create", "alarm.*"], "confirm": ["cxo.destroy", "alarm.*"],
		"mcpServers": {"code": {"command": "x"}, "off": {"command": "x", "disabled": true}}}`})
	for _, name := range []string{"clock", "workspace.read", "skills.load", "agent.send", "role.create", "alarm.set", "code.lint"} {
		assert.True(t, a.Has(name), name)
	}
	for _, name := range []string{"agent.create", "skill.create", "code.run", "off.x", "api.x", "http.fetch", ""} {
		assert.False(t, a.Has(name), name)
	}
	for name, want := range map[string]bool{"agent.destroy": true, "skill.destroy": true, "alarm.set": true, "role.create": false, "pipeline.set": false} {
		assert.Equal(t, want, a.Confirms(name), name)
	}
	assert.Equal(t, "agent.redefine", agentdir.Canonical("cxo.redefine"))
	assert.Equal(t, "role.send", agentdir.Canonical("role.send"))
	circuit := agentdir.Circuit(t.TempDir())
	assert.True(t, circuit.Has("code.run"))
	assert.False(t, circuit.Confirms("agent.destroy"))
}

func TestFamily(t *testing.T) {
	root := t.TempDir()
	put(t, root, files{
		"top/config.json": `{`, "mid/config.json": `{"parent_id": "top"}`, "low/config.json": `{"parent_id": "mid"}`,
		"x/config.json": `{"parent_id": "y"}`, "y/config.json": `{"parent_id": "x"}`, "z/config.json": `{"parent_id": "x"}`,
		"lost/config.json": `{"parent_id": "tpo", "gateway": {"channels": ["web", "feishu"]}}`,
	})
	f := agentdir.ReadFamily(root)
	assert.Zero(t, f["top"])
	assert.Equal(t, []string{"mid", "top"}, f.Ancestors("low"))
	assert.Equal(t, []string{"x", "y"}, f.Ancestors("z"))
	assert.Equal(t, []string{"y", "z"}, f.Children("x"))
	assert.Empty(t, f.Ancestors("lost"))
	assert.True(t, f.Related("mid", "top") && f.Related("top", "mid"))
	assert.False(t, f.Related("low", "top") || f.Related("lost", "tpo") || f.Related("top", ""))
	assert.Empty(t, f.Warnings("low", nil))
	assert.Contains(t, f.Warnings("x", nil)[0], "x -> y -> x")
	lost := f.Warnings("lost", []string{"web"})
	require.Len(t, lost, 2)
	assert.Contains(t, lost[0], `did you mean "top"?`)
	assert.Contains(t, lost[1], `"feishu"`)
}
