package api

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const listing = "v1.txt"

var update = flag.Bool("update", false, "add new exported names to "+listing+"; none is ever removed")

func TestExportedNamesAreThoseListed(t *testing.T) {
	content, err := os.ReadFile(listing)
	require.NoError(t, err)
	listed := strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' || r == '\r' })
	found := surface(t)
	if *update {
		listed = append(listed, without(found, listed)...)
		slices.Sort(listed)
		require.NoError(t, os.WriteFile(listing, []byte(strings.Join(listed, "\n")+"\n"), 0o666))
	}
	assert.Empty(t, strings.Join(without(listed, found), "\n"), "these are promised, and have gone or changed; put them back")
	assert.Empty(t, strings.Join(without(found, listed), "\n"), "these are new; unexport them, or promise them with `go test ./api -update`")
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
