//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// A Group is a process group, known by its leader's id.
type Group int

// StartGroup gives the program a whole session: Ctrl-C then reaches only
// Myelin, and a prompt for a password fails at once, having no terminal.
func StartGroup(cmd *exec.Cmd) (Group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	dieWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	return Group(cmd.Process.Pid), nil
}

// Kill ends every process in the group.
func (g Group) Kill() { _ = syscall.Kill(-int(g), syscall.SIGKILL) } // it may be empty by now

// Release frees the group, which must not be used again.
func (Group) Release() {}
