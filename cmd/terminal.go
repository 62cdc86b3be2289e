package cmd

import (
	"context"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

const (
	eraseRight = "\x1b[K"
	home       = "\x1b[H"
	// Between wrapOff and wrapOn a terminal cuts a line that is too long.
	wrapOff, wrapOn          = "\x1b[?7l", "\x1b[?7h"
	otherScreen, firstScreen = "\x1b[?1049h", "\x1b[?1049l"

	// lookPause is the time between two looks at something that is being watched.
	lookPause = 250 * time.Millisecond
)

// sleep reports false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// canRedraw reports whether w is a terminal that can move its cursor.
func canRedraw(w io.Writer) bool { return isTerminal(w) && os.Getenv("TERM") != "dumb" }

func windowOf(w io.Writer) (columns, rows int) {
	if f, ok := w.(*os.File); ok {
		if columns, rows, err := term.GetSize(int(f.Fd())); err == nil && columns > 0 && rows > 0 {
			return columns, rows
		}
	}
	return 80, 24
}

// fitColumns cuts a line to fit, and marks the cut.
func fitColumns(line string, columns int) string {
	if len(wrap(line, columns)) > 1 {
		return wrap(line, max(columns-1, 2))[0] + "…"
	}
	return line
}

// A footer is a line that stays at the foot of a terminal, below the log.
type footer struct {
	mu   sync.Mutex
	text string
}

// set replaces the footer. An empty one takes no room.
func (f *footer) set(w io.Writer, text string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if text != "" {
		columns, _ := windowOf(w)
		text = wrapOff + fitColumns(harmless(text), columns-1) + wrapOn
	}
	if text != f.text {
		f.text = text
		_, _ = io.WriteString(w, "\r"+text+eraseRight) // a terminal that is gone has nobody to tell
	}
}

// aboveFooter writes whole lines.
type aboveFooter struct {
	*footer
	out io.Writer
}

func (a aboveFooter) Write(lines []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.text == "" {
		return a.out.Write(lines)
	}
	_, err := io.WriteString(a.out, "\r"+eraseRight+string(lines)+a.text)
	return len(lines), err
}
