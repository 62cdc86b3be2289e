package sandbox

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// An Interpreter is a program, and the parts of its installation that it needs.
type Interpreter struct {
	path  string
	parts []string
}

// Shell is the system's sh.
var Shell = Interpreter{path: "/bin/sh"}

// Python finds the installation behind python3, with its virtual environment.
func Python(ctx context.Context) (Interpreter, error) {
	paths, err := ask(ctx, "python3", "-I", "-c", `import os, sys
print(sys.executable, sys.prefix, sys.base_prefix, os.path.realpath(sys.base_prefix), sep="\n")`)
	if err != nil {
		return Interpreter{}, err
	}
	in := Interpreter{path: paths[0]}
	// A prefix may be a home folder, or a project, so it is never shown whole.
	for _, prefix := range paths[1:] {
		for _, part := range []string{"bin", "lib", "lib64", "pyvenv.cfg"} {
			in.parts = append(in.parts, filepath.Join(prefix, part))
		}
	}
	return in, nil
}

// Node finds the installation behind node.
func Node(ctx context.Context) (Interpreter, error) {
	paths, err := ask(ctx, "node", "-p", "process.execPath")
	if err != nil {
		return Interpreter{}, err
	}
	return Interpreter{path: paths[0], parts: []string{paths[0], filepath.Join(paths[0], "..", "..", "lib")}}, nil
}

// ask has a program say where it lives, since what is on the PATH may be a shim.
func ask(ctx context.Context, name string, args ...string) ([]string, error) {
	if _, err := exec.LookPath(name); err != nil {
		return nil, &Unavailable{name + " is not on Myelin's PATH", "install it, or use another language"}
	}
	limited, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(limited, name, args...)
	// A shim obeys files in the current folder, which confined code may have written.
	cmd.Dir, cmd.WaitDelay = "/", time.Second
	var stderr output
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	paths := strings.Split(strings.TrimSpace(string(out)), "\n")
	if err == nil && !filepath.IsAbs(paths[0]) {
		err = fmt.Errorf("it gives %q as its own path", paths[0])
	}
	if err != nil {
		return nil, &Unavailable{strings.TrimSpace(fmt.Sprintf("%s does not work: %v %s", name, err, &stderr)), "mend its installation, or use another language"}
	}
	return paths, nil
}
