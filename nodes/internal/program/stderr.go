package program

import (
	"bytes"

	"github.com/rs/zerolog"
)

// quoteSize is the most bytes of a program's words that go into one message.
const quoteSize = 2000

// A lineLog logs each line that is written to it, and a long one in pieces.
type lineLog struct {
	log  zerolog.Logger
	line []byte
}

func (l *lineLog) Write(b []byte) (int, error) {
	for piece := range bytes.Lines(b) {
		if l.line = append(l.line, piece...); len(l.line) > quoteSize || bytes.HasSuffix(piece, []byte("\n")) {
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
