package dotenv

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func outside(name string) (string, bool) { return "/home/me", name == "HOME" }

func TestAValueAsPeopleWriteIt(t *testing.T) {
	for text, want := range map[string]string{
		"A=b c":                        "b c",
		"  export A = b  # why # so":   "b",
		"A: b":                         "b",
		"A=":                           "",
		"A= # none":                    "",
		"A=#b#c":                       "#b#c",
		"A=1\nA=2":                     "2",
		"A=\u00a0b\u200b":              "b",
		"A=voilà":                      "voilà",
		"@echo off\nREM why\nset A=b":  "b",
		`SET "A=b c"`:                  "b c",
		`set A=%HOME%\new 5%`:          `/home/me\new 5%`,
		`$env:A = "b";`:                "b",
		`$Env:A="$env:HOME\notes"`:     `/home/me\notes`,
		"A=pa$$WORD$1":                 "pa$$WORD$1",
		`A="$2b$10$N9qo"`:              "$2b$10$N9qo",
		"A=$HOME/notes":                "/home/me/notes",
		"B=b\nA=${B}c$B":               "bcb",
		`A=\$HOME`:                     "$HOME",
		`A='${B} \n "c"' # why`:        `${B} \n "c"`,
		`A=C:\new\$Recycle.Bin`:        `C:\new\$Recycle.Bin`,
		`A="C:\new\reports\"`:          `C:\new\reports\`,
		`A="C:\\new"`:                  `C:\new`,
		`A="\\nas\notes"`:              `\\nas\notes`,
		`A="^\d+\n"`:                   `^\d+\n`,
		`A="one\ntwo \"three\""`:       "one\ntwo \"three\"",
		"A=\"one\n# two\nthree\"\n# c": "one\n# two\nthree",
	} {
		values, err := Parse(text, outside)
		require.NoError(t, err, text)
		assert.Equal(t, want, values["A"], text)
		assert.Contains(t, values, "A", text)
	}
}

func TestWhatIsUnclearIsRefusedByItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"hunter2":                "this is not a setting",
		"A hunter2":              "this is not a setting",
		"setx A hunter2":         "this is not a setting",
		"MY KEY=hunter2":         "this is not a setting",
		"A＝hunter2":              "this is not a setting",
		`A="hunter2`:             "the value of A has no closing quote",
		"A=\"hunter2\nB=\"two\"": "the value of A goes on after a quote",
		"A=“hunter2”":            "the value of A is in curly quotes",
		"A=${hunter2}":           "the value of A has a ${...} that names no variable",
	} {
		_, err := Parse("# first\n"+text, outside)
		require.ErrorContains(t, err, "2: "+want, text)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestWhatIsFormattedIsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.SampledFrom([]string{"C:", `\`, "n", "$HOME", "${", `"`, "'", "\n", "\r", " #", "007", "."})).Draw(t, "pieces")
		want := map[string]string{"A": "-"} // or it could begin like a Windows path
		for _, piece := range pieces {
			want["A"] += piece
		}
		got, err := Parse(Format(want), outside)
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}
