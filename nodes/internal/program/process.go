package program

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"time"

	proc "github.com/myelin/myelin/internal/base/process"
)

const (
	// lingering is how long what a program left behind may go on writing, as the
	// tee in `cmd > >(tee log)` does.
	lingering = 250 * time.Millisecond
	// draining is how long a pipe is read after the group was killed. Only a
	// process that has left the group can hold it open for longer.
	draining = time.Second
)

// A launch says how a process is started.
type launch struct {
	args, environ []string
	stdin         *os.File
	// read consumes stdout. If it returns an error, the process is killed.
	read func(stdout io.Reader) error
	// stderr, if set, gets a copy of stderr.
	stderr io.Writer
}

// A process is a program together with all that it starts.
type process struct {
	name  string
	group proc.Group
	// done is closed once the group is dead and its output has been read. Only
	// then may the other fields be read.
	done chan struct{}

	exit   error // how the program ended
	fault  error // what read returned
	stderr proc.Tail

	mu        sync.Mutex
	ended     bool
	killedFor error
}

func (h Host) start(l launch) (_ *process, err error) {
	path, err := h.find(l.args)
	if err != nil {
		return nil, err
	}
	// With pipes of its own, exec.Cmd could not tell the end of the program
	// from the end of its output.
	stdout, stdoutEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdoutEnd.Close()
	stderr, stderrEnd, err := os.Pipe()
	if err != nil {
		stdout.Close()
		return nil, err
	}
	defer stderrEnd.Close()
	cmd := &exec.Cmd{
		Path: path, Args: append([]string{path}, l.args[1:]...), Dir: h.Dir,
		Env:   slices.Concat(h.Environ, []string{"PWD=" + h.Dir}, l.environ),
		Stdin: l.stdin, Stdout: stdoutEnd, Stderr: stderrEnd,
	}
	p := &process{name: l.args[0], done: make(chan struct{})}
	started := make(chan error)
	go func() {
		defer close(p.done)
		defer stdout.Close()
		defer stderr.Close()
		// Linux sends the parent-death signal when the thread that started the
		// child ends, so that thread is kept from anything that could end it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		var err error
		p.group, err = proc.StartGroup(cmd)
		if started <- err; err == nil {
			p.attend(cmd, l, stdout, stderr)
		}
	}()
	if err := <-started; err != nil {
		return nil, explainStart(p.name, err)
	}
	return p, nil
}

func (p *process) attend(cmd *exec.Cmd, l launch, stdout, stderr *os.File) {
	var readers sync.WaitGroup
	readers.Go(func() {
		if p.fault = l.read(stdout); p.fault != nil {
			p.kill(p.fault)
		}
	})
	readers.Go(func() {
		to := io.Writer(&p.stderr)
		if l.stderr != nil {
			to = io.MultiWriter(to, l.stderr)
		}
		_, _ = io.Copy(to, stderr) // it fails only when the pipe is given up on
	})
	read := make(chan struct{})
	go func() {
		readers.Wait()
		close(read)
	}()

	p.exit = cmd.Wait()
	closedWithin(read, lingering)
	p.mu.Lock()
	p.ended = true
	p.group.Kill()
	p.group.Release()
	p.mu.Unlock()
	if !closedWithin(read, draining) {
		stdout.Close()
		stderr.Close()
		<-read
	}
}

// kill ends the whole group. The first reason is kept.
func (p *process) kill(reason error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.ended && p.killedFor == nil { // once it has ended, its id may be another's
		p.killedFor = reason
		p.group.Kill()
	}
}

func (p *process) withStderr(err error) error {
	if said := p.stderr.String(); said != "" {
		return fmt.Errorf("%w; its stderr ends: %s", err, said)
	}
	return err
}

func closedWithin(c <-chan struct{}, limit time.Duration) bool {
	select {
	case <-c:
		return true
	case <-time.After(limit):
		return false
	}
}
