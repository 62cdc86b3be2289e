package project_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestFilesMeanTheSameHoweverTheyAreSaved(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for form, save := range map[string]func(string) string{
		"BOM":  func(s string) string { return "\ufeff" + s },
		"CRLF": crlf,
		"CR":   strings.NewReplacer("\n", "\r").Replace,
		"UTF-16": func(s string) string {
			encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(s))
			require.NoError(t, err)
			return encoded
		},
	} {
		checked, findings := toCheck(t,
			save("# a comment\nmodels:\n  default: {model: '${SAVED_MODEL}'}\nnodes:\n- id: café\n  type: reflex\n"),
			".env", save("# a comment\nSAVED_MODEL=modèle\n"),
			rulesFile, save(`[{"pattern": "é",`+"\n"+`"response": "è"}]`),
		).Check()
		require.Empty(t, findings, form)
		assert.NotNil(t, checked.Node("café"), form)
		assert.Equal(t, "modèle", checked.Models["default"].Model, form)
	}
}

func TestRulesThatAreNotQuiteJSONNameTheCause(t *testing.T) {
	for rules, want := range map[string]string{
		"```json\n[]\n```":      "1:1: error: this is a Markdown fence",
		`[{"confidence": NaN}]`: "1:17: error: JSON has no NaN",
		"[\u00a0]":              "1:2: error: this is a no-break",
		`[{"pattern": "a", "response": "b", "confidence": "N/A"}]`: "1:2: error: rule 1: its confidence is N/A; give a number",
	} {
		_, findings := toCheck(t, nodeLines(`id: r, type: reflex`), rulesFile, rules).Check()
		assert.ErrorContains(t, findings.Err(), want, rules)
	}
}
