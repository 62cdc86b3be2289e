package wording

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestIndentsStayInProportion(t *testing.T) {
	deep := strings.Repeat(`{"a":`, 9000) + "1" + strings.Repeat("}", 9000)
	wide := strings.Repeat("[", 150) + strings.Repeat("1,", 20_000) + "1" + strings.Repeat("]", 150)
	for text, want := range map[string]string{` {"a":["[\""]}`: "{\n  \"a\": [\n    \"[\\\"\"\n  ]\n}", deep: deep, wide: wide} {
		got, err := Indent([]byte(text))
		require.NoError(t, err)
		assert.Equal(t, want+"\n", string(got))
	}
}
