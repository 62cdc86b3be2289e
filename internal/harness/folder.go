package harness

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/myelin/myelin/internal/project"
	"github.com/myelin/myelin/internal/roster"
	"github.com/myelin/myelin/topology"
)

const (
	kernelFolder = "data/kernel"
	defaultRules = "reflexes/rules.json"
)

// A folder is a case's temporary copy of the project, with empty mounts.
type folder struct {
	// source is the real project, which is only read.
	source, temp string
	topology     *topology.Topology
}

func (f folder) project() string          { return filepath.Join(f.temp, "project") }
func (f folder) mount(name string) string { return filepath.Join(f.temp, "mounts", name) }

func (f folder) fill() error {
	for _, m := range f.topology.Mounts {
		if err := os.MkdirAll(f.mount(m.Name), 0o777); err != nil {
			return err
		}
	}
	for _, name := range f.needs() {
		if content, err := f.original(name); err == nil { // loading has checked those that must exist
			if err := f.place(filepath.Join(f.project(), name), content); err != nil {
				return err
			}
		}
	}
	if err := f.fillAgents(); err != nil {
		return err
	}
	return f.place(filepath.Join(f.project(), project.TopologyFile), f.topology.Source)
}

// needs returns the project's files that every case has.
func (f folder) needs() []string {
	var root yaml.Node
	_ = yaml.Unmarshal([]byte(topology.File{Content: f.topology.Source}.Text()), &root) // it has been loaded
	return needed(&root, []string{kernelFolder + "/" + defaultRules})
}

// fillAgents copies the agents without what their turns have left, so that a case
// comes out the same however long they have run.
func (f folder) fillAgents() error {
	traces := []string{"logs", "memory/short-term", "memory/long-term", "memory/sessions", "memory/daily"}
	return fs.WalkDir(os.DirFS(f.source), roster.Folder, func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		_, inside, _ := strings.Cut(strings.TrimPrefix(name, roster.Folder+"/"), "/")
		switch {
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || slices.Contains(traces, topology.Fold(inside))):
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(f.project(), name), 0o777)
		}
		if content, err := f.original(name); err == nil && staysInside(f.source, name, entry) {
			return f.place(filepath.Join(f.project(), name), content)
		}
		return nil
	})
}

// staysInside reports whether a file among the agents' is no link that leads elsewhere.
func staysInside(source, name string, entry fs.DirEntry) bool {
	if entry.Type().IsRegular() {
		return true
	}
	target, err := os.Readlink(filepath.Join(source, name))
	return err == nil && filepath.IsLocal(target)
}

// needed adds the project's files that a topology names. It goes by the keys'
// names, which a node type from another program follows too.
func needed(n *yaml.Node, names []string) []string {
	if n.Kind == yaml.MappingNode {
		for _, e := range entries(n) {
			switch key := e.key.Value; {
			case key == "rules_path":
				names = append(names, path.Join(kernelFolder, e.value.Value))
			case strings.HasSuffix(key, "_file"), strings.HasSuffix(key, "schema"):
				names = append(names, e.value.Value)
			}
		}
	}
	for _, child := range n.Content {
		names = needed(child, names)
	}
	return names
}

// original reads a file of the real project, but not its secrets or its state.
func (f folder) original(name string) ([]byte, error) {
	if clean := topology.Fold(path.Clean(name)); !filepath.IsLocal(name) || clean == ".env" || strings.HasPrefix(clean, "data/state/") {
		return nil, fmt.Errorf("a test cannot use %s; name a file inside the project, other than .env and data/state/", name)
	}
	root, err := os.OpenRoot(f.source)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("the project has no file %s; write its path relative to %s", name, project.TopologyFile)
	}
	return root.ReadFile(name)
}

// locate returns where a path of the circuit is on disk.
func (f folder) locate(name string) (string, error) {
	if err := topology.CheckPath(name); err != nil && !hasIgnoredPart(name) {
		return "", err
	}
	if m := f.topology.MountOf(name); m != nil {
		return filepath.Join(f.mount(m.Name), strings.TrimPrefix(name, m.Name)), nil
	}
	return filepath.Join(f.project(), kernelFolder, name), nil
}

// hasIgnoredPart lets a test make the hidden and half-downloaded files that the circuit must pass over.
func hasIgnoredPart(name string) bool {
	return fs.ValidPath(name) && filepath.IsLocal(name) && slices.ContainsFunc(strings.Split(name, "/"), topology.Ignored)
}

// place replaces a file in one move, so that the circuit never sees half of it.
func (f folder) place(full string, content []byte) error {
	staged, now := filepath.Join(f.temp, "staged"), time.Now()
	if err := os.WriteFile(staged, content, 0o666); err != nil {
		return err
	}
	// The file system's own clock is too coarse to tell two quick saves apart.
	if err := os.Chtimes(staged, now, now); err != nil {
		return err
	}
	return move(staged, full)
}

func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.Rename(from, to)
}

func (f folder) write(name string, content []byte) error {
	full, err := f.locate(name)
	if err != nil {
		return err
	}
	return f.place(full, content)
}

func (f folder) append(name string, content []byte) error {
	full, err := f.locate(name)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(full, os.O_WRONLY|os.O_APPEND, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return f.place(full, content)
	} else if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

func (f folder) copy(from, to string) error {
	content, err := f.original(from)
	if err != nil {
		return err
	}
	return f.write(to, content)
}

func (f folder) rename(from, to string) error {
	old, err := f.existing(from)
	if err != nil {
		return err
	}
	full, err := f.locate(to)
	if err != nil {
		return err
	}
	return move(old, full)
}

func (f folder) delete(name string) error {
	full, err := f.existing(name)
	if err != nil {
		return err
	}
	return os.RemoveAll(full)
}

func (f folder) existing(name string) (string, error) {
	full, err := f.locate(name)
	if _, missing := os.Lstat(full); err == nil && missing != nil {
		err = fmt.Errorf("there is no file %s; write it in an earlier step", name)
	}
	return full, err
}

// paths lists the circuit's files, in order.
func (f folder) paths() (paths []string, err error) {
	for _, top := range []string{filepath.Join(f.project(), kernelFolder), f.mount("")} {
		err = errors.Join(err, fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			if err == nil && entry.Type().IsRegular() && !hasIgnoredPart(name) {
				paths = append(paths, name)
			}
			return err
		}))
	}
	slices.Sort(paths)
	return paths, err
}

func (f folder) read(name string) ([]byte, error) {
	full, err := f.locate(name)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(full)
}
