package circuit_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/ulikunitz/xz"

	"github.com/myelin/myelin/internal/store/disk"
	"github.com/myelin/myelin/internal/store/journal"
)

func packed(t *testing.T, name, text string) string {
	var out bytes.Buffer
	var w io.Writer
	var closer io.Closer
	var err error
	switch path.Ext(name) {
	case ".gz":
		w = gzip.NewWriter(&out)
	case ".xz":
		w, err = xz.NewWriter(&out)
	case ".zst":
		w, err = zstd.NewWriter(&out)
	case ".zip":
		z := zip.NewWriter(&out)
		w, err = z.Create("app.log")
		closer = z
	}
	require.NoError(t, err)
	if closer == nil {
		closer = w.(io.Closer)
	}
	_, err = io.WriteString(w, text)
	require.NoError(t, err)
	require.NoError(t, closer.Close())
	return out.String()
}

// pack compresses a file as gzip and its like do, but gives the result a new time.
func (r *rig) pack(name, extension string) {
	r.write(name+extension, packed(r.t, extension, r.file(name)))
	r.remove(name)
}

// shift renames each numbered archive to the next number, as logrotate does first.
func (r *rig) shift() {
	for n := 9; n > 0; n-- {
		for _, extension := range []string{"", ".gz"} {
			_ = os.Rename(r.abs(fmt.Sprint(appLog, ".", n, extension)), r.abs(fmt.Sprint(appLog, ".", n+1, extension))) // most are not there
		}
	}
}

func (r *rig) copyAndTruncate(to string) {
	r.write(to, r.file(appLog))
	require.NoError(r.t, os.Truncate(r.abs(appLog), 0))
}

var rotations = map[string]func(r *rig, n int){
	"rename":   func(r *rig, _ int) { r.shift(); r.rename(appLog, appLog+".1") },
	"compress": func(r *rig, _ int) { r.shift(); r.rename(appLog, appLog+".1"); r.pack(appLog+".1", ".gz") },
	"delaycompress": func(r *rig, n int) {
		if r.shift(); n > 0 {
			r.pack(appLog+".2", ".gz")
		}
		r.rename(appLog, appLog+".1")
	},
	"copytruncate":          func(r *rig, _ int) { r.shift(); r.copyAndTruncate(appLog + ".1") },
	"copytruncate compress": func(r *rig, _ int) { r.shift(); r.copyAndTruncate(appLog + ".1"); r.pack(appLog+".1", ".gz") },
	"upwards":               func(r *rig, n int) { r.rename(appLog, fmt.Sprint(appLog, ".", n+7)) },
	"dated": func(r *rig, n int) {
		name := fmt.Sprint(appLog, "-2030010", n+1)
		r.rename(appLog, name)
		r.pack(name, []string{".xz", ".zst", ".zip"}[n%3])
	},
	"dated before the extension": func(r *rig, n int) {
		name := fmt.Sprintf("../vault/app-2030-01-0%d.log", n+1)
		r.rename(appLog, name)
		r.pack(name, ".gz")
	},
}

func TestTailReadsEveryRotationThatItMissedInOrderAndOnce(t *testing.T) {
	t.Parallel()
	for name, rotate := range rotations {
		t.Run(name, func(t *testing.T) {
			r := mountedRig(t, "tail: true", `{id: n, watch: ["in/*"]}`)
			r.write(appLog+"-20291231.gz", packed(t, ".gz", "from before\n"))
			want, n := "", 0
			say := func(text string) {
				r.add(appLog, text)
				want += text
			}
			say("first\n")
			r.run()
			for _, missed := range []int{1, 2, 4} {
				r.stop()
				for range missed {
					say(strings.Repeat(fmt.Sprintln("the end of", n), 1+20_000*(n%2)))
					rotate(r, n)
					n++
					say(fmt.Sprintln("the start of", n))
				}
				r.start()
				require.True(t, want == r.lines(), "after %d: %.300q", missed, r.lines())
			}
		})
	}
}

func TestTailKeepsUpWithRotationsAsTheyHappen(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"rename", "compress", "delaycompress", "copytruncate", "copytruncate compress"} {
		t.Run(name, func(t *testing.T) {
			r := mountedRig(t, "tail: true", logNode)
			want := "first\n"
			r.add(appLog, want)
			r.run()
			for n := range 8 {
				line := fmt.Sprintln("line", n)
				r.add(appLog, line)
				rotations[name](r, n)
				want += line
			}
			assert.Equal(t, want, r.lines())
		})
	}
}

func TestTailRecognisesACopyOfALogOfWhichNothingWasRead(t *testing.T) {
	r := mountedRig(t, "tail: true", logNode)
	r.add(appLog, "")
	r.run()
	r.stop()
	r.add(appLog, "1\n")
	r.copyAndTruncate(appLog + ".1")
	r.add(appLog, "2\n")
	r.start()
	assert.Equal(t, "1\n2\n", r.lines())
}

func TestTailRepeatsNothingFromACopyThatItHadReadPast(t *testing.T) {
	r := mountedRig(t, "tail: true", logNode)
	r.add(appLog, "1\n")
	r.run()
	r.write(appLog+".1", r.file(appLog))
	r.add(appLog, "between the two\n")
	r.idle()
	r.write(appLog, "2\n")
	assert.Equal(t, "1\nbetween the two\n2\n", r.lines())
}

func TestTheLastLineOfARotatedFileNeedsNoNewline(t *testing.T) {
	t.Parallel()
	tailing(t, func(r *rig, meanwhile func(func())) {
		meanwhile(func() {
			r.add(appLog, "FATAL")
			r.rename(appLog, appLog+".1")
			r.add(appLog, "2\n")
		})
		assert.Equal(r.t, "1\nFATAL\n2\n", r.lines())
	})
}

func TestLateLinesAreReadFromAFileThatWasCompressedSince(t *testing.T) {
	r := mountedRig(t, "tail: true", logNode)
	r.add(appLog, "1\n")
	r.run()
	rotations["delaycompress"](r, 0)
	r.add(appLog, "2\n")
	r.idle()
	r.stop()
	r.add(appLog+".1", "late\n")
	rotations["delaycompress"](r, 1)
	r.add(appLog, "3\n")
	r.start()
	assert.Equal(t, "1\n2\nlate\n3\n", r.lines())
}

func TestAnArchiveThatIsDamagedIsReportedAndHoldsUpNothing(t *testing.T) {
	r := mountedRig(t, "tail: true", logNode)
	r.add(appLog, "1\n")
	r.run()
	r.stop()
	r.rename(appLog, appLog+".2")
	r.write(appLog+".1.gz", "this is no gzip")
	r.add(appLog, "3\n")
	r.start()
	assert.Equal(t, "1\n3\n", r.lines())
	assert.Contains(t, r.only("errors/kernel/*"), "in/app.log.1.gz cannot be unpacked")
}

func TestALogThatWasMountedLaterIsFollowedThroughItsFirstRotation(t *testing.T) {
	r := newRig(t, logNode)
	r.run()
	r.write(appLog, "old\n")
	r.mounts = "in: {path: vault, tail: true}"
	r.restart()
	r.stop()
	r.add(appLog, "1\n")
	rotations["compress"](r, 0)
	r.add(appLog, "2\n")
	r.start()
	assert.Equal(t, "1\n2\n", r.lines())
}

// The first format's cursor has four fields, no note of the archives, and stops after the first byte of a UTF-16 newline.
func TestTailGoesOnFromACursorOfTheFirstRelease(t *testing.T) {
	r := mountedRig(t, "tail: true", logNode)
	wide := func(text string) string { return encoded(t, "utf-16le", text) }
	r.write(appLog+".1", wide("\ufeffolder\n"))
	read := wide("\ufeff1\n")
	r.add(appLog, read)
	r.run()
	r.stop()
	info, err := os.Stat(r.abs(appLog))
	require.NoError(t, err)
	cursor, err := json.Marshal(map[string]any{
		"path": "in/app.log", "inode": disk.Inode(info), "offset": len(read) - 1, "mark": journal.Hash([]byte(read[:len(read)-1])),
	})
	require.NoError(t, err)
	j, err := journal.Open(r.stateDir(), disk.OS{})
	require.NoError(t, err)
	require.NoError(t, j.Write(func(tx *journal.Tx) {
		tx.SetMeta("tail in/app.log", string(cursor))
		tx.SetMeta(fmt.Sprint("tail in ", disk.Inode(info)), string(cursor))
		tx.DropMeta("archives of in/app.log")
	}))
	require.NoError(t, j.Close())

	for n, text := range []string{"2\n", "\ufeff3\n"} {
		r.add(appLog, wide(text))
		rotations["compress"](r, n)
	}
	r.add(appLog, wide("\ufeff4\n"))
	r.start()
	assert.Equal(t, "1\n2\n3\n4\n", r.lines())
}
