package memory

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/myelin/myelin/bridge/tool"
)

// publicFolder is the part of the knowledge folder that every audience may search.
const publicFolder = "public/"

// An audience is those whose memories a call may see. The first is the one that it stores for.
type audience []string

func audienceOf(c tool.Call) audience { return append(audience{c.Audience}, c.Joined...) }

func (a audience) isOwner() bool { return a[0] == "" }

func (a audience) seesDocument(file string) bool {
	return a.isOwner() || len(file) > len(publicFolder) && strings.EqualFold(file[:len(publicFolder)], publicFolder)
}

func (a audience) sees(r record) bool {
	if r.knowledge {
		return a.seesDocument(r.File)
	}
	return slices.Contains(a, r.audience)
}

// visible is [audience.sees] by id. It comes before any shortlist, so that what
// others have said cannot crowd out one's own.
func (t *txn) visible(a audience) func(int64) bool {
	names, _ := json.Marshal(a) // strings always encode
	const theirs = `audience IN (SELECT value FROM json_each(?1))`
	query := `SELECT id FROM memories WHERE audience != '' AND NOT ` + theirs
	if !a.isOwner() {
		query = `SELECT id FROM memories WHERE audience != '' AND ` + theirs + `
			UNION ALL SELECT id FROM memories WHERE file != '' AND knowledge AND file LIKE '` + publicFolder + `%'`
	}
	var id int64
	listed := map[int64]bool{}
	t.each(query, []any{string(names)}, func() { listed[id] = true }, &id)
	return func(id int64) bool { return listed[id] != a.isOwner() }
}
