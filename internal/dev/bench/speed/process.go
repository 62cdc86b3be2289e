//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A process is a contender at work, with its standard error going to a file.
type process struct {
	cmd     *exec.Cmd
	log     string
	began   time.Time
	ended   chan struct{}
	stopped bool
}

// launch runs cmd in dir, and returns once its log has the text ready.
func launch(ctx context.Context, cmd *exec.Cmd, dir, ready string) (*process, error) {
	p := &process{cmd: cmd, log: filepath.Join(dir, "stderr.log"), ended: make(chan struct{})}
	stderr, err := os.Create(p.log)
	if err != nil {
		return nil, err
	}
	defer stderr.Close()
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, stderr, stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	p.began = time.Now()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // an early end is reported with the log
		close(p.ended)
	}()
	if err := p.await(ctx, ready); err != nil {
		p.stop()
		return nil, err
	}
	return p, nil
}

func (p *process) await(ctx context.Context, text string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, 2*time.Minute, fmt.Errorf("its log never said %q", text))
	defer cancel()
	for {
		if log, err := os.ReadFile(p.log); err != nil || bytes.Contains(log, []byte(text)) {
			return err
		}
		if err := p.pause(ctx, time.Millisecond); err != nil {
			return err
		}
	}
}

// pause sleeps, unless the process ends or the bench is interrupted.
func (p *process) pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-p.ended:
		return p.blame(errors.New("it ended early"))
	}
}

func (p *process) blame(err error) error {
	log, _ := os.ReadFile(p.log)
	return fmt.Errorf("%s: %w; its log ends:\n%s", p.cmd.Path, err, log[max(0, len(log)-1500):])
}

func (p *process) stop() {
	if p.stopped {
		return // its id may be another's by now
	}
	p.stopped = true
	_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGTERM) // it may have ended
	select {
	case <-p.ended:
	case <-time.After(30 * time.Second):
		_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL)
		<-p.ended
	}
}

// cpu is the processor time so far of its threads and its living children.
func (p *process) cpu() (total time.Duration) {
	own := strconv.Itoa(p.cmd.Process.Pid)
	children, _ := os.ReadFile(filepath.Join("/proc", own, "task", own, "children"))
	for _, id := range append(strings.Fields(string(children)), own) {
		// This is the clock that clock_getcpuclockid(3) gives. /proc counts in steps of 10 ms.
		var t unix.Timespec
		if pid, err := strconv.Atoi(id); err == nil && unix.ClockGettime(int32(^pid<<3|2), &t) == nil {
			total += time.Duration(t.Nano())
		}
	}
	return total
}

// rest waits for so long, and then until the process uses under a tenth of a core.
func (p *process) rest(ctx context.Context, least time.Duration) error {
	const look = 100 * time.Millisecond
	err := p.pause(ctx, least)
	for range time.Minute / look {
		before := p.cpu()
		if err != nil {
			return err
		}
		if err = p.pause(ctx, look); err == nil && p.cpu()-before < look/10 {
			return nil
		}
	}
	return p.blame(errors.New("it is still busy a minute after its last event"))
}

// megabytes reads a field of /proc/PID/status, such as VmRSS.
func (p *process) megabytes(field string) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	m := regexp.MustCompile(field + `:\s*(\d+) kB`).FindSubmatch(status)
	if m == nil {
		return 0, p.blame(errors.Join(err, fmt.Errorf("it has no %s", field)))
	}
	kib, err := strconv.ParseFloat(string(m[1]), 64)
	return kib * 1024 / 1e6, err
}
