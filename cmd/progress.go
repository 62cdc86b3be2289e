package cmd

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"
)

const barWidth = 20

// A progressBar shows a download: redrawn in place on a terminal, and elsewhere
// as a plain line for each stage and each tenth.
type progressBar struct {
	out  io.Writer
	live bool

	stage string
	step  int64
}

func (b *progressBar) show(name, status string, done, total int64) {
	stage := name + ": " + status
	line, step := stage, int64(0)
	if total > 0 {
		done = min(max(done, 0), total)
		percent := 100 * done / total
		if step = percent / 10; b.live {
			filled := int(barWidth * done / total)
			step, line = percent, line+" ["+strings.Repeat("#", filled)+strings.Repeat(".", barWidth-filled)+"]"
		}
		line += fmt.Sprintf(" %d%% of %s", percent, humanize.Bytes(uint64(total)))
	}
	if stage == b.stage && step == b.step {
		return
	}
	if stage != b.stage {
		b.finish()
	}
	b.stage, b.step = stage, step
	if b.live {
		_, _ = fmt.Fprint(b.out, "\r", line, "\x1b[K")
	} else {
		_, _ = fmt.Fprintln(b.out, line)
	}
}

// finish ends the line that was being redrawn.
func (b *progressBar) finish() {
	if b.live && b.stage != "" {
		_, _ = fmt.Fprintln(b.out)
	}
	b.stage = ""
}
