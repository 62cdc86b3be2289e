package circuit_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var waysToEdit = map[string]func(r *rig, path, content string){"by rename": (*rig).save, "in place": (*rig).write}

// before has f called once, just before the kernel's next op on path.
func (r *rig) before(op, path string, f func() error) {
	var once sync.Once
	r.disk.set(func(nextOp, name string) (err error) {
		if nextOp == op && name == r.abs(path) {
			once.Do(func() { err = f() })
		}
		return err
	})
}

func TestAnEditAtTheLastMomentIsKept(t *testing.T) {
	for way, edit := range waysToEdit {
		for _, op := range []string{"Move", "Swap"} {
			t.Run(way+" before "+op, func(t *testing.T) {
				r := newRig(t, oneNode, `{id: m, watch: ["out/*"]}`)
				r.run()
				want := []string{"node", "mine"}
				if op == "Swap" {
					r.drop("in/a", "same") // in length, so that the size gives nothing away
					want = []string{"same", "node", "mine"}
				}
				r.before(op, "out/a", func() error { edit(r, "out/a", "mine"); return nil })
				r.drop("in/a", "node")
				r.restart()
				assert.Equal(t, want, r.versions("out/a"))
				assert.Equal(t, want, r.received.after("m out/a="))
				assert.Equal(t, "mine", r.file("out/a"))
			})
		}
	}
}

func TestAnEditJustBeforeAnAppendIsKept(t *testing.T) {
	for way, edit := range waysToEdit {
		for name, failure := range map[string]error{"works": nil, "fails": errFull} {
			t.Run(way+", and the append "+name, func(t *testing.T) {
				r := newRig(t, `{id: n, watch: ["in/*"], emit: [log]}`)
				r.do["n"] = appendInput
				r.run()
				r.drop("in/1", "a")
				r.before("Append", "log", func() error { edit(r, "log", "mine"); return failure })
				r.drop("in/2", "b")
				r.restart()
				assert.Equal(t, "mineb", r.file("log"))
				assert.Contains(t, r.versions("log"), "mineb")
			})
		}
	}
}

func TestEditsThatRaceWithANodeAreAllInHistory(t *testing.T) {
	for way, edit := range waysToEdit {
		t.Run(way, func(t *testing.T) {
			r := newRig(t, `{id: n, watch: ["in/*"], emit: [doc]}`)
			r.limits = "settle: 1ms"
			r.run()
			var want []string
			for i := range 25 {
				for j := range 3 {
					want = append(want, fmt.Sprint("node ", i, j))
					r.put(fmt.Sprint("in/", i, "-", j), want[len(want)-1])
				}
				mine := fmt.Sprint("mine ", i)
				edit(r, "doc", mine)
				// Or the person's next edit could overwrite this one unseen.
				r.until(mine+" is a version", func() bool { return slices.Contains(r.versions("doc"), mine) })
			}
			r.idle()
			r.restart()
			versions := r.versions("doc")
			assert.Subset(t, versions, want)
			assert.Equal(t, versions[len(versions)-1], r.file("doc"))
		})
	}
}

// addToDoc reads doc, calls between, and writes it back with the input at its end.
func addToDoc(between func(context.Context, *activation) error) func(context.Context, *activation) (updates, error) {
	return func(ctx context.Context, in *activation) (updates, error) {
		doc, err := in.Read("doc")
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		return in.ToEveryEmit([]byte(doc.Text() + in.Input.Text())), between(ctx, in)
	}
}

func TestATargetThatChangedAfterItWasReadIsReadAgain(t *testing.T) {
	r := newRig(t, `{id: n, watch: ["in/*"], emit: [doc]}`)
	var effects record
	r.do["n"] = addToDoc(func(ctx context.Context, in *activation) error {
		_, err := in.Step(ctx, effect("send", func(string) error {
			effects.add("sent")
			r.save("doc", "edited")
			return nil
		}))
		return err
	})
	r.save("doc", "old")
	r.run()
	r.drop("in/a", "+a")
	assert.Equal(t, []string{"old", "edited", "edited+a"}, r.versions("doc"))
	assert.Len(t, effects.all(), 1)
}

func TestConcurrentActivationsLoseNoUpdate(t *testing.T) {
	r := newRig(t, `{id: n, watch: ["in/*"], emit: [doc], concurrency: 4}`)
	r.do["n"] = addToDoc(func(context.Context, *activation) error { return nil })
	r.open()
	for i := range 20 {
		r.put(fmt.Sprint("in/", i), "x")
	}
	r.run()
	assert.Len(t, r.file("doc"), 20)
}

func TestAReplacedFileKeepsItsMode(t *testing.T) {
	r := newRig(t, oneNode)
	r.run()
	r.drop("in/a", "1")
	require.NoError(t, os.Chmod(r.abs("out/a"), 0o600))
	before, err := os.Stat(r.abs("out/a"))
	require.NoError(t, err)
	r.drop("in/a", "2")
	after, err := os.Stat(r.abs("out/a"))
	require.NoError(t, err)
	assert.Equal(t, before.Mode(), after.Mode())
}
