package circuit_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFilePassesDownAChain(t *testing.T) {
	r := newRig(t, oneNode, `{id: m, watch: ["out/*"], emit: ["end/*"]}`)
	r.run()
	large := strings.Repeat("x", 100<<10)
	r.save("in/small", "hello")
	r.save("in/empty", "")
	r.save("in/large", large)
	r.until("notifications alone bring them through", func() bool { return len(r.glob("end/*")) == 3 })
	r.restart()
	assert.Equal(t, "hello", r.file("end/small"))
	assert.Equal(t, large, r.file("end/large"))
	assert.Len(t, r.got("n"), 3)
	assert.Len(t, r.got("m"), 3)
	assert.Empty(t, r.glob(".myelin/*"))
}

func TestEveryVersionComesOnceAndInOrder(t *testing.T) {
	r := newRig(t, `{id: n, watch: ["in/*"], emit: [a.txt, b.txt, c.txt]}`, `{id: m, watch: ["*.txt"], concurrency: 8}`)
	var together sync.WaitGroup
	together.Add(3)
	r.do["m"] = func(_ context.Context, in *activation) (updates, error) {
		if in.Version == 1 { // only three at once get past this
			together.Done()
			together.Wait()
		}
		return nil, nil
	}
	r.open()
	var want []string
	for i := range 150 {
		want = append(want, fmt.Sprint(i))
		r.put(fmt.Sprint("in/", i), want[i])
	}
	r.run()
	for _, path := range []string{"a.txt", "b.txt", "c.txt"} {
		assert.Equal(t, want, r.received.after("m "+path+"="))
		assert.Equal(t, "149", r.file(path))
	}
}

func TestAStoppedNodeFindsEachVersionWaiting(t *testing.T) {
	r := newRig(t, oneNode)
	r.open()
	r.drop("in/a", "1")
	r.drop("in/a", "2")
	r.restart()
	assert.Equal(t, []string{"in/a=1", "in/a=2"}, r.got("n"))
}

func TestANodeIsNotWokenByItsOwnWrites(t *testing.T) {
	r := newRig(t, `{id: n, watch: ["in/*"], emit: [in/own]}`, `{id: m, watch: [in/own]}`)
	r.run()
	r.drop("in/a", "same")
	r.drop("in/b", "same")
	assert.Equal(t, []string{"in/a=same", "in/b=same"}, r.got("n"))
	assert.Equal(t, []string{"in/own=same", "in/own=same"}, r.got("m"), "each write is a version")
}

func TestAnAppendDeliversWhatWasAdded(t *testing.T) {
	r := newRig(t, `{id: n, watch: ["in/*"], emit: [log]}`, `{id: m, watch: [log]}`)
	r.do["n"] = appendInput
	r.run()
	r.drop("in/1", "a")
	r.drop("in/2", "b")
	r.restart()
	r.drop("in/3", "c")
	assert.Equal(t, []string{"log=a", "log=b", "log=c"}, r.got("m"))
	assert.Equal(t, []string{"a", "ab", "abc"}, r.versions("log"))
	assert.Equal(t, "abc", r.file("log"))

	require.NoError(t, os.Remove(r.abs("log")))
	r.drop("in/4", "d")
	assert.Equal(t, "d", r.file("log"))
}

func TestQuietTakesTheNewestWithItsAppendsJoined(t *testing.T) {
	r := newRig(t, `{id: n, watch: ["in/*"], emit: [log]}`, `{id: m, watch: [log, doc], quiet: 1m}`)
	r.do["n"] = appendInput
	r.run()
	for _, text := range []string{"a", "b", "c"} {
		r.drop("in/x", text)
		r.drop("doc", text)
		r.advance(40 * time.Second)
	}
	assert.Empty(t, r.got("m"))
	r.advance(20 * time.Second)
	assert.ElementsMatch(t, []string{"log=abc", "doc=c"}, r.got("m"))
	r.drop("in/x", "d")
	r.advance(time.Minute)
	assert.Equal(t, []string{"log=d"}, r.got("m")[2:])
}

func TestWhenSkipsAndChangedCompares(t *testing.T) {
	r := newRig(t, `{id: n, watch: ["in/*"], emit: [last], when: 'text != "no"'}`, `{id: m, watch: [last], when: changed}`)
	r.open()
	for i, text := range []string{"a", "no", "a", "b", "a"} {
		r.put(fmt.Sprint("in/", i), text)
	}
	r.run()
	assert.Len(t, r.got("n"), 4)
	assert.Equal(t, []string{"last=a", "last=b", "last=a"}, r.got("m"))
}

func TestFromGivesEarlierInputsAsTheyWere(t *testing.T) {
	r := newRig(t, oneNode, `{id: m, watch: ["out/*"], emit: ["end/*"]}`)
	r.do["m"] = func(_ context.Context, in *activation) (updates, error) {
		from, err := in.From()
		return in.ToEveryEmit([]byte(from["n"].Path + "=" + from["n"].Text())), err
	}
	r.open()
	r.drop("in/a", "1")
	r.drop("in/a", "2")
	r.run()
	assert.Equal(t, []string{"in/a=1", "in/a=2"}, r.versions("end/a"))
}

func TestClashingOutputsGainAHash(t *testing.T) {
	r := newRig(t, `{id: n, watch: ["in/*.{md,txt}"], emit: ["out/*.txt"]}`)
	r.run()
	r.drop("in/a.md", "first")
	r.drop("in/a.txt", "second")
	r.drop("in/a.txt", "second again")
	r.drop("in/a.md", "first again")
	assert.Equal(t, []string{"first", "first again"}, r.versions("out/a.txt"))
	assert.Equal(t, "second again", r.only("out/a?*.txt"))
}

func TestANodeAddedLaterStartsFromNow(t *testing.T) {
	r := newRig(t, oneNode)
	r.save("in/old", "1")
	r.save("other/old", "2")
	r.run()
	r.nodes = append(r.nodes, `{id: late, watch: ["in/*", "other/*"]}`)
	r.restart()
	r.drop("other/new", "3")
	assert.Equal(t, []string{"other/new=3"}, r.got("late"))
	assert.Equal(t, 1, r.logged(`"older_files":2`))
}

func TestARetryDoesNotPutAnOlderResultOverANewerOne(t *testing.T) {
	r := newRig(t, `{id: n, watch: ["in/*"], emit: ["out/*"], retries: 0}`)
	var mended atomic.Bool
	r.do["n"] = func(ctx context.Context, in *activation) (updates, error) {
		if in.Version == 1 && !mended.Load() {
			return nil, errors.New("not yet")
		}
		return forward(ctx, in)
	}
	r.run()
	r.drop("in/a", "old")
	r.drop("in/a", "new")
	r.idle()
	mended.Store(true)
	r.retry("1", "n")
	r.idle()
	assert.Equal(t, []string{"new"}, r.versions("out/a"))
	assert.Zero(t, r.node("n").Failed)
}
