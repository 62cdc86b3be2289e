package routers

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/topology"
)

func TestAConditionNamesTheFieldThatIsMissing(t *testing.T) {
	order := topology.File{Path: "a.json", Content: []byte(`{"payload": {"level": 3}}`)}
	for field, want := range map[string]topology.Verdict{
		"payload.level": {True: true},
		"payload.levl":  {Missing: "doc.payload.levl", Nearest: "doc.payload.level"},
		"body.level":    {Missing: "doc.body"},
	} {
		var got topology.Verdict
		_, _, err := condition{field, "==", "3"}.holds(order, &topology.Scope{Decided: func(_ string, v topology.Verdict) { got = v }})
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestAListedFileKeepsWhyItCouldNotBeRead(t *testing.T) {
	list, err := merge{Strategy: "list"}.join([]topology.File{
		{Path: "a.md", Content: []byte("---\ntitle: Bread: a guide\nprivate: true\n---\n")},
		{Path: "b.txt", Content: []byte("caf\xe9")},
	})
	require.NoError(t, err)
	for src, want := range map[string]string{
		"doc[0].doc.private != true": "doc of a.md: line 2", "doc[1].text != ''": "text of b.txt: line 1, column 4: this is not UTF-8",
		"doc[0].text contains 'Bread' && doc[1].path == 'b.txt'": "",
	} {
		e, err := topology.ParseExpr(src)
		require.NoError(t, err)
		holds, err := e.True(&topology.Scope{File: topology.File{Path: "list.json", Content: list}})
		if assert.Equal(t, want == "", holds, src); want != "" {
			assert.ErrorContains(t, err, want)
		}
	}
}

func TestAFlagInWordsIsAFlag(t *testing.T) {
	for field, want := range map[any]bool{true: false, "yes": false, "True": false, false: true, "no": true, "maybe": true} {
		assert.Equal(t, want, condition{"private", "!=", true}.meets(field), field)
	}
}
