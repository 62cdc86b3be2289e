package basic

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/bridge/tool"
)

type args = map[string]any

type rig struct {
	*testing.T
	dir   string
	tools tool.Set
}

func newRig(t *testing.T) rig {
	r := rig{t, filepath.Join(t.TempDir(), "workspace"), tool.Set{}}
	for _, each := range Tools(r.dir, func() time.Time { return time.Date(2026, 3, 1, 23, 30, 0, 0, time.UTC) }, nil) {
		r.tools[each.Spec().Name] = each
	}
	return r
}

func (r rig) call(name string, a args) (json.RawMessage, error) {
	text, err := json.Marshal(a)
	require.NoError(r, err)
	return r.tools[name].Call(r.Context(), tool.Call{Key: "k", Args: text})
}

func result[T any](r rig, name string, a args) (out T) {
	r.Helper()
	text, err := r.call(name, a)
	require.NoError(r, err, a)
	require.NoError(r, json.Unmarshal(text, &out))
	return out
}

func (r rig) fails(name string, a args, why string) {
	r.Helper()
	_, err := r.call(name, a)
	var failure *tool.Failure
	require.ErrorAs(r, err, &failure, "%s %v", name, a)
	assert.Contains(r, failure.Message, why)
}

func TestTraits(t *testing.T) {
	r := newRig(t)
	assert.Len(t, r.tools, 6)
	for name, each := range r.tools {
		spec := each.Spec()
		assert.Equal(t, name != "clock", spec.Local, name)
		assert.Equal(t, name != "workspace.write", spec.ReadOnly, name)
		assert.Equal(t, name == "workspace.write", spec.Alone, name)
		assert.True(t, spec.Idempotent, name)
	}
}

func TestClock(t *testing.T) {
	r := newRig(t)
	assert.Equal(t, moment{"2026-03-01T23:30:00Z", "Sunday", "UTC"}, result[moment](r, "clock", nil))
	assert.Equal(t, moment{"2026-03-02T07:30:00+08:00", "Monday", "Asia/Shanghai"}, result[moment](r, "clock", args{"timezone": "Asia/Shanghai"}))
	r.fails("clock", args{"timezone": "Mars"}, "such as Europe/Paris")
}

func TestCalculator(t *testing.T) {
	r := newRig(t)
	for expression, want := range map[string]string{
		"0.1+0.2": "0.3", "(0.1) + -(.2)": "-0.1", "2^10": "1024", "2**3^2": "512", "-2^2": "-4", "2^-2": "0.25", "7/2": "3.5",
		"9223372036854775807+1": "9223372036854775808", "2^100": "1267650600228229401496703205376",
		"1267650600228229401496703205377 - 2^100": "1", "1.5e3": "1500", "010+1": "11", "1/3*3": "1",
		"（１２＋３）×４÷５＝": "12", "3²−1": "8", "-7 % 3": "2", "round(2.675, 2)": "2.68", "round(-2.5)": "-3",
		"floor(-1.5)+ceil(1.2)": "0", "MAX(1,abs(-5),min(2,3))": "5", "factorial(21)": "51090942171709440000",
		"1/3": "~0.333333333333333", "sqrt(2)^2": "~2", "log(8,2)": "~3", "cos(π)": "~-1", "pow(9,0.5)": "~3",
	} {
		want, rounded := strings.CutPrefix(want, "~")
		assert.Equal(t, answer{json.Number(want), rounded}, result[answer](r, "calculator", args{"expression": expression}), expression)
	}
	for expression, why := range map[string]string{
		"1/0": "by zero", "1%0": "by zero", "0^-1": "by zero", "1/(0.3-0.1-0.2)": "by zero", "ln(0)": "no value",
		"9^9^9": "too large", "factorial(1e9)": "0 to 500", "sqrt(-1)": "no real value", "2+": "unexpected",
		"7//2": "use only", "": "use only", "x+1": "use only", "1..1000000000": "use only", `repeat("a",9)`: "use only",
		"frob(1)": "there are", strings.Repeat("1+", 600): "in parts",
	} {
		r.fails("calculator", args{"expression": expression}, why)
	}
}
