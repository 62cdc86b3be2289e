package circuit_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// remount changes the mounts by a reload, or else by a restart.
func (r *rig) remount(mounts string, live bool) {
	if r.mounts = mounts; live {
		r.reload()
		r.idle()
	} else {
		r.restart()
	}
}

func TestAMountThatIsSoonBackInTheTopologyCatchesUp(t *testing.T) {
	t.Parallel()
	for away, want := range map[time.Duration][]string{9 * time.Minute: {"out/a", "out/b", "out/new"}, 11 * time.Minute: {"out/a", "out/b", "out/gone"}} {
		for _, live := range []bool{true, false} {
			t.Run(fmt.Sprint(away, " live ", live), func(t *testing.T) {
				r := mountedRig(t, "", mirrorNode)
				for _, name := range []string{"a", "b", "gone"} {
					r.write("../vault/"+name, "old")
				}
				r.run()
				r.remount("", live)
				r.write("../vault/b", "edited")
				r.write("../vault/new", "new")
				r.remove("../vault/gone")
				r.advance(away)
				r.remount("in: vault", live)
				assert.Equal(t, want, r.glob("out/*"))
				assert.Equal(t, "edited", r.file("out/b"))
				assert.Len(t, r.received.after("n in/a="), 1)
			})
		}
	}
}

func TestWritesWaitForAMountThatAReloadHasJustDropped(t *testing.T) {
	r := mountedRig(t, "writable: true", `{id: n, watch: ["go/*"], emit: ["in/*"]}`)
	r.write("go/a", "old")
	r.run()
	mounts := r.mounts
	r.mounts = ""
	r.reload()
	r.drop("go/a", "edited")
	r.drop("go/b", "new")
	r.mounts = mounts
	r.reload()
	r.idle()
	assert.Equal(t, "edited new", r.file("../vault/a")+" "+r.file("../vault/b"))
	assert.NoDirExists(t, r.abs("in"))

	r.mounts = ""
	r.reload()
	r.drop("go/c", "for good")
	r.advance(10 * time.Minute)
	r.until("it is written", func() bool { return r.file("in/c") == "for good" })
}
