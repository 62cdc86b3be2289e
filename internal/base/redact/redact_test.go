package redact

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEverySpellingIsHidden(t *testing.T) {
	r := New("[key]", `a/b "c"`)
	for _, spelling := range []string{`a/b "c"`, `a/b \"c\"`, `a\/b "c"`, "a%2Fb+%22c%22", "a%2Fb%20%22c%22", "YS9iICJjIg"} {
		assert.Equal(t, "x[key]y, [key]", r.Hide("x"+spelling+"y, "+spelling))
	}
}

func TestSecretsThatOverlapLeaveNoPart(t *testing.T) {
	assert.Equal(t, "<*>", New("*", "abcd", "cdef", "bc").Hide("<abcdef>"))
	assert.Equal(t, "<*>", New("*", "abab").Hide("<ababab>"))
}

func TestOtherTextStays(t *testing.T) {
	assert.Equal(t, "né \xff", New("*", "").Hide("né \xff"))
	assert.Equal(t, "né [token] \xff", New("[token]", "token", "ken").Hide("né token \xff"))
}

func TestAShortSecretMayBeHiddenOnlyAsAWord(t *testing.T) {
	r := New("*", "x", "long-secret")
	r.WordsBelow = 8
	assert.Equal(t, "* * max_x (*) a*b *", r.Hide("x x max_x (x) along-secretb xlong-secret"))
}
