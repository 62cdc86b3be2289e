package circuit_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const appLog = "../vault/app.log"

func (r *rig) add(path, text string) {
	f, err := os.OpenFile(r.abs(path), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	require.NoError(r.t, err)
	_, err = f.WriteString(text)
	require.NoError(r.t, err)
	require.NoError(r.t, f.Close())
}

// lines joins all that node n was given, which must be of the one log.
func (r *rig) lines() string {
	r.idle()
	all := r.received.after("n in/app.log=")
	assert.Len(r.t, r.got("n"), len(all), "some came under another name")
	return strings.Join(all, "")
}

// tailing runs a test with a watch that leaves rotated files out and one that
// does not. Whatever is passed to meanwhile happens with the circuit running, or stopped.
func tailing(t *testing.T, test func(r *rig, meanwhile func(func()))) {
	for _, watch := range []string{"in/*.log", "in/*"} {
		for _, stopped := range []bool{false, true} {
			t.Run(fmt.Sprint(watch, " stopped ", stopped), func(t *testing.T) {
				r := mountedRig(t, "tail: true", `{id: n, watch: ["`+watch+`"]}`)
				r.add(appLog, "1\n")
				r.run()
				test(r, func(do func()) {
					if stopped {
						r.stop()
						defer r.start()
					}
					do()
				})
			})
		}
	}
}

func TestTailDeliversWholeLinesOnce(t *testing.T) {
	t.Parallel()
	tailing(t, func(r *rig, meanwhile func(func())) {
		meanwhile(func() { r.add(appLog, "2\nthr") })
		assert.Equal(r.t, "1\n2\n", r.lines())
		meanwhile(func() { r.add(appLog, "ee\n") })
		assert.Equal(r.t, "1\n2\nthree\n", r.lines())
	})
}

func TestTailFollowsARenameAndLateWritesToTheOldFile(t *testing.T) {
	t.Parallel()
	many := strings.Repeat("more than one append holds\n", 20_000)
	tailing(t, func(r *rig, meanwhile func(func())) {
		meanwhile(func() {
			r.add(appLog, many)
			r.rename(appLog, appLog+".1")
			r.add(appLog, "1\n")
		})
		assert.True(r.t, r.lines() == "1\n"+many+"1\n", "the old file ends before the new one begins")
		meanwhile(func() { r.add(appLog+".1", "late\n") })
		r.idle()
		meanwhile(func() {
			r.rename(appLog+".1", appLog+".2")
			r.add(appLog, "2\n")
			r.rename(appLog, appLog+".1")
			r.add(appLog, "3\n")
			r.write(appLog+".2.gz", "\x1f\x8b\n")
			r.remove(appLog + ".2")
		})
		assert.Equal(r.t, "1\n1\nlate\n2\n3\n", strings.Replace(r.lines(), many, "", 1)[:13])
		assert.Len(r.t, r.lines(), len(many)+13)
	})
}

func TestTailFollowsCopyAndTruncate(t *testing.T) {
	t.Parallel()
	tailing(t, func(r *rig, meanwhile func(func())) {
		want := "1\n"
		for round := range 3 {
			before, after := fmt.Sprintln("before", round), fmt.Sprintln("after the truncation", round)
			meanwhile(func() {
				r.add(appLog, before)
				r.write(appLog+".1", r.file(appLog))
				require.NoError(r.t, os.Truncate(r.abs(appLog), 0))
				r.add(appLog, after)
			})
			want += before + after
			assert.Equal(r.t, want, r.lines())
		}
	})
}

func TestTailGoesOnInAFolderThatWasCopied(t *testing.T) {
	t.Parallel()
	tailing(t, func(r *rig, meanwhile func(func())) {
		meanwhile(func() { r.save(appLog, "1\n2\n") })
		assert.Equal(r.t, "1\n2\n", r.lines())
	})
}

func TestATailedMountAddedLaterStartsAtTheLastLine(t *testing.T) {
	r := newRig(t, `{id: n, watch: ["in/*.log"]}`)
	r.run()
	r.write(appLog, "old\nha")
	r.mounts = "in: {path: vault, tail: true}"
	r.reload()
	r.add(appLog, "lf\nnew\n")
	assert.Equal(t, "half\nnew\n", r.lines())
}

func TestALogIsNotCopiedIntoTheCircuitWhenItsMountIsRemoved(t *testing.T) {
	r := mountedRig(t, "tail: true", `{id: n, watch: ["in/*.log"]}`)
	r.add(appLog, "1\n")
	r.run()
	r.rename(appLog, appLog+".1")
	r.idle()
	r.add(appLog+".1", "late\n")
	r.idle()
	r.mounts = ""
	r.restart()
	assert.NoDirExists(t, r.abs("in"))
}
