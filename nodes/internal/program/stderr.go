package program

import (
	"bytes"
	"strings"

	"github.com/rs/zerolog"
)

const tailSize = 2000

// A tail keeps the end of what is written to it, where a program says what went wrong.
type tail struct {
	end []byte
	cut bool
}

func (t *tail) Write(b []byte) (int, error) {
	if t.end = append(t.end, b...); len(t.end) > tailSize {
		t.end, t.cut = append(t.end[:0], t.end[len(t.end)-tailSize:]...), true
	}
	return len(b), nil
}

func (t *tail) String() string {
	text := strings.TrimSpace(strings.ToValidUTF8(string(t.end), "\uFFFD"))
	if t.cut {
		return "..." + text
	}
	return text
}

// A lineLog logs each line that is written to it, and a long one in pieces.
type lineLog struct {
	log  zerolog.Logger
	line []byte
}

func (l *lineLog) Write(b []byte) (int, error) {
	for piece := range bytes.Lines(b) {
		if l.line = append(l.line, piece...); len(l.line) > tailSize || bytes.HasSuffix(piece, []byte("\n")) {
			l.flush()
		}
	}
	return len(b), nil
}

func (l *lineLog) flush() {
	if line := bytes.TrimRight(l.line, " \t\r\n"); len(line) > 0 {
		l.log.Info().Bytes("stderr", line).Msg("the worker wrote")
	}
	l.line = l.line[:0]
}
