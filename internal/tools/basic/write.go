package basic

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/base/durable"
)

type writeArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

type written struct {
	Path  string `json:"path"`
	Bytes int    `json:"bytes"`
}

func (w folder) write(_ context.Context, c tool.Call, args writeArgs) (written, error) {
	w = w.of(c)
	name, err := inside(args.Path)
	switch {
	case err != nil:
		return written{}, err
	case name == "." || strings.HasSuffix(args.Path, "/"):
		err = errFolder
	case len(args.Content) > maxFile:
		err = errLarge
	default:
		err = w.marks.Write(filepath.Join(w.dir, name), []byte(args.Content), c.Untrusted, func() error { return w.put(name, args.Content) })
	}
	if err != nil {
		return written{}, failed("write", name, err)
	}
	return written{shown(name), len(args.Content)}, nil
}

func (w folder) put(name, content string) error {
	if err := durable.MkdirAll(w.dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(w.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	if err := replace(root, name, content); err != nil {
		return err
	}
	// Any folder on the way may be new, or left unsynced by an attempt that was killed.
	for name != "." && runtime.GOOS != "windows" {
		name = path.Dir(name)
		dir, _, err := open(root, name)
		if err != nil {
			return err
		}
		if err := errors.Join(dir.Sync(), dir.Close()); err != nil {
			return err
		}
	}
	return durable.SyncDir(filepath.Dir(w.dir))
}

// replace is [durable.WriteFile] under a root.
func replace(root *os.Root, name, content string) error {
	mode := os.FileMode(0o600)
	if old, err := root.Lstat(name); err == nil {
		if old.IsDir() {
			return errFolder
		} else if !old.Mode().IsRegular() {
			return errSpecial
		}
		mode = old.Mode().Perm()
	}
	stage := path.Join(path.Dir(name), durable.StagePrefix+rand.Text())
	f, err := root.OpenFile(stage, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_ = f.Chmod(mode) // not every file system has permissions
	if _, err = f.WriteString(content); err == nil {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = root.Rename(stage, name)
	}
	if err != nil {
		_ = root.Remove(stage) // a leftover is never listed
	}
	return err
}
