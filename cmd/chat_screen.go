package cmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/term"
)

const (
	chatPrompt = "you> "
	// eraseBelow removes the rest of a wrapped line, which a Terminal erases
	// only as far down as the cursor.
	eraseBelow = "\x1b[J"
	// sizePause is the time between two looks at the window's size. Windows has
	// no signal for a change.
	sizePause = 100 * time.Millisecond
)

// A screen is a terminal with a line being typed at its foot. Whole lines
// that are written to it appear above that one.
type screen struct {
	in, out  *os.File
	before   *term.State
	terminal *term.Terminal
	// mu keeps a write from being lost to a close.
	mu     sync.Mutex
	closed atomic.Bool
}

func openScreen(in, out *os.File) (*screen, error) {
	before, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return nil, fmt.Errorf("cannot take over the terminal (%w); pipe the messages in, as in `cat | myelin chat`", err)
	}
	s := &screen{in: in, out: out, before: before}
	s.terminal = term.NewTerminal(device{s}, chatPrompt)
	s.fit()
	go func() {
		for ; !s.closed.Load(); time.Sleep(sizePause) {
			s.fit()
		}
	}()
	return s, nil
}

func (s *screen) fit() {
	if width, height, err := term.GetSize(int(s.out.Fd())); err == nil && width > 0 {
		_ = s.terminal.SetSize(width, height) // the next read reports a terminal that is gone
	}
}

// readLines returns io.EOF at Ctrl-C, as at Ctrl-D.
func (s *screen) readLines(each func(string)) error {
	for {
		line, err := s.terminal.ReadLine()
		if err != nil && !errors.Is(err, term.ErrPasteIndicator) {
			return io.EOF
		}
		each(line)
	}
}

func (s *screen) Write(lines []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed.Load() {
		return s.out.Write(lines)
	}
	if _, err := s.terminal.Write(append([]byte(eraseBelow), lines...)); err != nil {
		return 0, err
	}
	return len(lines), nil
}

func (s *screen) logWriter() io.Writer {
	return zerolog.ConsoleWriter{Out: s, TimeFormat: time.TimeOnly, FieldsOrder: []string{"node", "path", "in", "out"}}
}

// close gives the terminal back as it was. It may be called again, or on nil.
func (s *screen) close() {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed.Swap(true) {
		_, _ = s.out.WriteString("\r" + eraseBelow) // a terminal that is gone needs no repair
		_ = term.Restore(int(s.in.Fd()), s.before)
	}
}

// A device is what the Terminal draws on. A read cannot be interrupted, so the
// one that outlives the screen must find nothing left to draw on.
type device struct{ *screen }

func (d device) Read(b []byte) (int, error) {
	if d.closed.Load() {
		return 0, io.EOF
	}
	return d.in.Read(b)
}

func (d device) Write(b []byte) (int, error) {
	if d.closed.Load() {
		return len(b), nil
	}
	return d.out.Write(b)
}
