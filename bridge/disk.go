package bridge

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// stagePrefix hides a file from readers until it is whole.
const stagePrefix = ".stage-"

// writeJSON puts v at path whole or not at all, and durably.
func writeJSON(path string, v any) error {
	content, err := encode(v)
	if err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), stagePrefix)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	if err = errors.Join(err, f.Sync(), f.Close()); err == nil {
		err = move(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name()) // the sweep gets what this misses
	}
	return err
}

// move renames durably.
func move(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return syncDir(filepath.Dir(to))
}

func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // a folder cannot be synced there
	}
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// makeDir makes a private folder and its parents, durably.
func makeDir(dir string) error {
	if found, err := exists(dir); found || err != nil {
		return err
	}
	parent := filepath.Dir(dir)
	if parent != dir {
		if err := makeDir(parent); err != nil {
			return err
		}
	}
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncDir(parent)
}

func exists(path string) (bool, error) {
	_, err := os.Lstat(path)
	return err == nil, unlessMissing(err)
}

func remove(path string) error { return unlessMissing(os.Remove(path)) }

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// list returns the names in dir that are not hidden, sorted.
func list(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names, unlessMissing(err)
}

// listInOrder is list for a folder whose names rise as they arrive. A listing
// made while files arrive can hold a later one and miss an earlier, so the
// first only says how far the second can be trusted.
func listInOrder(dir string) ([]string, error) {
	first, err := list(dir)
	if err != nil || len(first) == 0 {
		return nil, err
	}
	names, err := list(dir)
	return slices.DeleteFunc(names, func(name string) bool { return name > first[len(first)-1] }), err
}
