package agentdir_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/internal/agentdir"
)

func TestSkillsThatBendTheFormat(t *testing.T) {
	for text, want := range map[string]string{
		"---\ndescription: Use when: asked, in #sales\nextra: [\n---\nbody": "Use when: asked, in #sales",
		"\n---\ndescription: >-\n  two\n  lines\n---\nbody":                 "two lines",
		"---\nDescription: \"quoted: yes\"\n---\nbody":                      "quoted: yes",
		"---\ndescription: \"Hi\" he said\n---\nbody":                       `"Hi" he said`,
		"---\ndescription: never closed\n\nbody":                            "never closed",
		"# Title\n\nFirst words.\nbody":                                     "First words.",
	} {
		a := load(t, files{"skills/one/Skill.md": text})
		require.Len(t, a.Skills, 1, text)
		assert.Equal(t, []string{"one", want}, []string{a.Skills[0].Name, a.Skills[0].Description})
		assert.True(t, strings.HasSuffix(a.Skills[0].Body, "body"), text)
	}
}

func TestCompose(t *testing.T) {
	a := load(t, files{
		"skills/top/SKILL.md":   "---\nlayer: L3\ndependencies: left, Right, gone\n---",
		"skills/left/SKILL.md":  "---\nlayer: 1\ndependencies:\n- base\n---",
		"skills/right/SKILL.md": "---\nmetadata:\n  dependencies: [base]\n---",
		"skills/base/SKILL.md":  "---\nlayer: l2\n---", "skills/a-copy/SKILL.md": "---\nname: base\n---",
		"skills/base/bin/run.py": "", "skills/base/go.js": "", "skills/base/node_modules/x.js": "",
		"skills/empty/notes.txt": "", "skills/loose.md": "",
	})
	skills, err := a.Compose("top")
	require.NoError(t, err)
	var order []string
	for _, skill := range skills {
		order = append(order, skill.Name)
	}
	assert.Equal(t, []string{"base", "left", "right", "top"}, order)
	assert.Equal(t, []string{"bin/run.py", "go.js"}, skills[0].Scripts)
	assert.Len(t, a.Warnings, 5)
	for _, want := range []string{`depends on "gone"`, "higher layer 2", `is called "a-copy"`, "empty has no SKILL.md", "loose.md is not a skill"} {
		assert.Contains(t, warned(a), want)
	}
	_, err = a.Compose("rigth")
	require.ErrorContains(t, err, `did you mean "right"?`)

	_, err = agentdir.Load(folder(t, files{"skills/a/SKILL.md": "---\ndependencies: b\n---", "skills/b/SKILL.md": "---\ndependencies: a\n---"}), "ada", nil)
	assert.ErrorContains(t, err, "SKILL.md: the skills form a cycle, a -> b -> a")
}

func TestPrompt(t *testing.T) {
	a := load(t, files{
		"agent.md": "Be brief.", "skills/skills.md": "Mine.", "memory/memory.md": strings.Repeat("记住这一行\n", 30),
		"skills/a/SKILL.md": "---\ndescription: Adds.\n---\nThe body.", "skills/a/add.py": "",
	})
	whole, cuts := a.Prompt(0)
	assert.Empty(t, cuts)
	assert.Equal(t, "# agent.md\n\nBe brief.\n\n# skills/skills.md\n\nMine.\n\n# skills/\n\n"+
		"Call skills.load with a skill's name to get its instructions.\n- a: Adds. (scripts: add.py)\n\n"+
		"# memory/memory.md\n\n"+strings.Repeat("记住这一行\n", 30), whole)
	for room := 1; room <= agentdir.Tokens(whole); room++ {
		text, cuts := a.Prompt(room)
		require.LessOrEqual(t, agentdir.Tokens(text), room)
		kept, _, marked := strings.Cut(text, "\n[The rest")
		require.True(t, strings.HasPrefix(whole, kept))
		require.Equal(t, text != whole, len(cuts) > 0)
		require.Equal(t, text != whole && text != "", marked)
	}
	_, cuts = a.Prompt(agentdir.Tokens(whole) - 50)
	require.Len(t, cuts, 1)
	assert.Regexp(t, `^memory/memory.md: \d+ of 30 lines left out$`, cuts[0])
}
