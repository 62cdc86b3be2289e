package program

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// find returns the file that a command would run.
func (h Host) find(args []string) (string, error) {
	name := args[0]
	if i := slices.IndexFunc(args, func(arg string) bool { return strings.Contains(arg, "\x00") }); i >= 0 {
		return "", lasting(fmt.Errorf("item %d of the command holds a zero byte, which no argument can; let the program read stdin or $MYELIN_PATH", i+1))
	}
	if name == "" {
		return "", lasting(errors.New("the first item of the command is empty; it must name a program"))
	}
	bare, inProject := filepath.Base(name) == name, name
	if !filepath.IsAbs(name) {
		inProject = filepath.Join(h.Dir, name)
	}
	sought := inProject
	if bare {
		sought = name
	}
	path, err := exec.LookPath(sought)
	if err == nil {
		return path, nil
	}
	info, _ := os.Stat(inProject) // only whether it is there matters
	isFile := info != nil && !info.IsDir()
	switch {
	case isFile && bare:
		return "", fmt.Errorf("the program %q is not on PATH; for the file in the project's folder, write ./%s", name, name)
	case isFile:
		return "", fmt.Errorf("%s may not be run; run `chmod +x %s`, or put its interpreter first in the command", name, inProject)
	case strings.Contains(name, " "):
		return "", fmt.Errorf("there is no program %q; no shell splits a command, so give each argument as an item of its own, as in [wc, -l]", name)
	case bare:
		return "", fmt.Errorf("the program %q is not on PATH; install it, or give its full path in the command", name)
	}
	return "", fmt.Errorf("there is no program at %s; mend the command, in which a relative path starts at the project's folder", inProject)
}

// explainStart is for a program that was found, and still did not start.
func explainStart(name string, err error) error {
	switch {
	case errors.Is(err, syscall.E2BIG):
		return lasting(fmt.Errorf("the arguments of %s are too long for this system; let it read stdin or $MYELIN_PATH", name))
	case errors.Is(err, syscall.ENOEXEC):
		return fmt.Errorf("%s is not a program for this system; if it is a script, begin it with a line such as #!/bin/sh", name)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("the interpreter that %s needs is missing; check its #! line, and that its lines do not end in CRLF", name)
	}
	return fmt.Errorf("cannot start %s: %w", name, err)
}

// Check says why the program in args could not be started, without starting it.
func (h Host) Check(args []string) error {
	_, err := h.find(args)
	return err
}
