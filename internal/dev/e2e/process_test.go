package e2e_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"
)

// A process is one run of myelin. It ends with its test at the latest.
type process struct {
	project        *project
	cmd            *exec.Cmd
	stdout, stderr output
	exited         chan struct{}
}

// An output can be read while its process writes to it.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(b []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(b)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

func (o *output) tail() string {
	text := o.String()
	return text[max(0, len(text)-3000):]
}

// spawn starts a command, and does not wait for it.
func (p *project) spawn(args ...string) *process {
	p.t.Helper()
	c := &process{project: p, cmd: exec.Command("myelin", args...), exited: make(chan struct{})}
	c.cmd.Dir, c.cmd.Env, c.cmd.Stdout, c.cmd.Stderr = p.dir, p.env, &c.stdout, &c.stderr
	require.NoError(p.t, c.cmd.Start())
	go func() {
		_ = c.cmd.Wait() // wait gives the exit code
		close(c.exited)
	}()
	p.t.Cleanup(func() {
		if c.alive() && p.t.Failed() {
			p.t.Logf("the log of myelin %v ends:\n%s", args, c.stderr.tail())
		}
		_ = c.cmd.Process.Kill() // it may have ended
		<-c.exited
		require.NotContains(p.t, c.stderr.String(), "DATA RACE")
	})
	return c
}

// start returns once `myelin run` holds its locks and follows the folder.
func (p *project) start() *process {
	p.t.Helper()
	c := p.spawn("run")
	c.awaitLog(`"message":"running"`)
	return c
}

// run returns the output of a command that must succeed.
func (p *project) run(args ...string) string {
	p.t.Helper()
	c := p.spawn(args...)
	require.Zero(p.t, c.wait(), "myelin %v:\n%s", args, c.stderr.tail())
	return c.stdout.String()
}

// report decodes what a command prints with --json.
func (p *project) report(into any, args ...string) {
	p.t.Helper()
	require.NoError(p.t, json.Unmarshal([]byte(p.run(append(args, "--json")...)), into))
}

func (c *process) alive() bool {
	select {
	case <-c.exited:
		return false
	default:
		return true
	}
}

func (c *process) logged(text string) bool { return strings.Contains(c.stderr.String(), text) }

func (c *process) awaitLog(text string) {
	c.project.t.Helper()
	c.project.eventually("the log has "+text, func() bool { return c.logged(text) || !c.alive() })
	require.True(c.project.t, c.logged(text), "it ended without logging %s:\n%s", text, c.stderr.tail())
}

// wait returns the exit code, which is -1 after a signal that was not handled.
func (c *process) wait() int {
	c.project.t.Helper()
	c.project.eventually("the process ends", func() bool { return !c.alive() })
	return c.cmd.ProcessState.ExitCode()
}

func (c *process) signal(s os.Signal) {
	c.project.t.Helper()
	require.NoError(c.project.t, c.cmd.Process.Signal(s), c.stderr.tail())
}

// stop presses Ctrl-C, and requires a clean end.
func (c *process) stop() {
	c.project.t.Helper()
	c.signal(os.Interrupt)
	require.Zero(c.project.t, c.wait(), c.stderr.tail())
}

func (c *process) kill() {
	c.project.t.Helper()
	c.signal(os.Kill)
	require.Equal(c.project.t, -1, c.wait(), "it ended by itself:\n%s", c.stderr.tail())
}
