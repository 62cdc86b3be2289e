// Package process starts programs so that they, and all that they start, end
// when they are told to. It must not know what the programs are for.
package process

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/myelin/myelin/internal/base/wording"
)

const (
	// parting is how long a peer has to end by itself, once its stdin has.
	parting = 2 * time.Second
	// draining is how long a pipe is read after the program has ended. Only what
	// it left behind can hold one open.
	draining = 250 * time.Millisecond
	// maxLine is the longest message, in bytes.
	maxLine = 10 << 20
)

// A Launch says how a peer is started.
type Launch struct {
	// A relative path in Args[0] starts at Dir.
	Args, Environ []string
	Dir           string
	// Take, if set, sees each message first, and keeps it from Read by returning true.
	Take func(message []byte) bool
}

// A Peer is a program that exchanges JSON lines over stdin and stdout. Any other
// line that it prints, such as a banner, counts as stderr.
type Peer struct {
	stdin    io.WriteCloser
	messages *io.PipeReader
	stderr   Tail

	// done is closed once the group is dead and its output has been passed on.
	done chan struct{}
	exit error

	mu            sync.Mutex
	group         Group
	ended, killed bool
}

// Start starts a peer, which must be closed.
func Start(l Launch) (*Peer, error) {
	path, err := l.find()
	if err != nil {
		return nil, err
	}
	p := &Peer{done: make(chan struct{})}
	stdout, stdoutEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdoutEnd.Close()
	cmd := &exec.Cmd{
		Path: path, Args: append([]string{path}, l.Args[1:]...), Dir: l.Dir,
		Env:    append([]string{}, l.Environ...), // nil would mean all of Myelin's own
		Stdout: stdoutEnd, Stderr: &p.stderr, WaitDelay: draining,
	}
	if p.stdin, err = cmd.StdinPipe(); err != nil {
		stdout.Close()
		return nil, err
	}
	var messages *io.PipeWriter
	p.messages, messages = io.Pipe()
	started := make(chan error)
	go func() {
		defer close(p.done)
		defer stdout.Close()
		// Linux sends the parent-death signal when the thread that started the child ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		var err error
		p.group, err = StartGroup(cmd)
		if started <- err; err != nil {
			return
		}
		var reading sync.WaitGroup
		reading.Go(func() { messages.CloseWithError(p.pass(stdout, messages, l.Take)) })
		p.wait(cmd)
		defer time.AfterFunc(parting, func() { stdout.Close() }).Stop()
		reading.Wait()
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("cannot start %s in %s: %w; check that folder, and the program's #! line if it is a script", l.Args[0], l.Dir, err)
	}
	return p, nil
}

func (l Launch) find() (string, error) {
	if len(l.Args) == 0 || l.Args[0] == "" {
		return "", errors.New("the command is empty; it must name a program")
	}
	name := l.Args[0]
	if filepath.Base(name) != name && !filepath.IsAbs(name) {
		name = filepath.Join(l.Dir, name)
	}
	path, err := exec.LookPath(name)
	switch {
	case err == nil:
		return filepath.Abs(path)
	case errors.Is(err, os.ErrPermission):
		return "", fmt.Errorf("%s may not be run; run `chmod +x %s`, or put its interpreter first in the command", name, name)
	case strings.Contains(l.Args[0], " "):
		return "", fmt.Errorf("there is no program %q; no shell splits a command, so give each argument as an item of its own", l.Args[0])
	}
	return "", fmt.Errorf("there is no program %q; install it, or give its full path", name)
}

func (p *Peer) pass(stdout io.Reader, to io.Writer, take func([]byte) bool) error {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		switch line := slices.Concat(bytes.TrimSpace(wording.WithoutBOM(lines.Bytes())), []byte("\n")); {
		case line[0] != '{' || !json.Valid(line):
			_, _ = p.stderr.Write(line) // into memory
		case take == nil || !take(line):
			_, _ = to.Write(line) // once nobody reads, the rest is drained
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		_, _ = fmt.Fprintf(&p.stderr, "\n(it wrote a message of over %d MiB; ask it for less)", maxLine>>20)
		p.kill()
	}
	return io.EOF
}

func (p *Peer) wait(cmd *exec.Cmd) {
	_ = cmd.Wait() // the state says more
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended = true; !p.killed && !cmd.ProcessState.Success() {
		p.exit = errors.New(cmd.ProcessState.String())
	}
	p.group.Kill()
	p.group.Release()
}

func (p *Peer) kill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.ended { // after that, its id may be another's
		p.killed = true
		p.group.Kill()
	}
}

func (p *Peer) Read(b []byte) (int, error)  { return p.messages.Read(b) }
func (p *Peer) Write(b []byte) (int, error) { return p.stdin.Write(b) }

// Close ends the peer's stdin, kills it if it runs on, and returns when its whole
// group is gone. It may be called again.
func (p *Peer) Close() error {
	p.stdin.Close()
	p.messages.Close()
	defer time.AfterFunc(parting, p.kill).Stop()
	<-p.done
	return nil
}

// Explain closes the peer, and adds to err how it ended and what it said last.
func (p *Peer) Explain(err error) error {
	p.Close()
	if p.exit != nil {
		err = fmt.Errorf("%w (%w)", err, p.exit)
	}
	if said := p.stderr.String(); said != "" {
		err = fmt.Errorf("%w; its stderr ends: %s", err, said)
	}
	return err
}
