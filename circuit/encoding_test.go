package circuit_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAMountsEncodingFollowsItsFilesAndTheirCopies(t *testing.T) {
	r := newRig(t, `{id: copy, watch: ["old/*"], emit: ["in/*"]}`, oneNode)
	r.mounts = `old: {path: old, encoding: gbk}`
	r.do["n"] = func(_ context.Context, in *activation) (updates, error) {
		from, _ := in.From()
		read, _ := in.Read("old/a")
		listed, _ := in.Files("in/*")
		text, err := in.Input.ReadText()
		return in.ToEveryEmit([]byte(text + from["copy"].Text() + read.Text() + listed[0].Text())), err
	}
	r.write("../old/a", "\xba\xc3")
	r.run()
	assert.Equal(t, "\xba\xc3", r.file("in/a"))
	assert.Equal(t, "好好好好", r.file("out/a"))
}
