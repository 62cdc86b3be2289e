package feed

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var (
	errPrivate = errors.New("hidden files and data/ are private; move the file, or list it under the feed app's sources")
	errOutside = errors.New("a hot list's file must be inside the project; move it there, or list it under the feed app's sources")
)

func (a *app) open(s source) (document, error) {
	path, err := filepath.EvalSymlinks(a.path(s))
	if errors.Is(err, fs.ErrNotExist) {
		return document{}, errors.New("there is no such file; give a path that starts at the project, or a URL that begins with https://")
	} else if err != nil {
		return document{}, unreadable(err)
	}
	if err := a.mayRead(s, path); err != nil {
		return document{}, err
	}
	// A pipe or a device would hold the app up for ever.
	if info, err := os.Stat(path); err != nil {
		return document{}, unreadable(err)
	} else if !info.Mode().IsRegular() || info.Size() == 0 {
		return document{}, errors.New("it is empty, or is not a plain file; give the path of a feed")
	}
	file, err := os.Open(path)
	if err != nil {
		return document{}, unreadable(err)
	}
	defer file.Close()
	content, err := readAll(file)
	return document{content: content}, err
}

func (a *app) path(s source) string {
	path := filepath.FromSlash(s.url)
	if !filepath.IsAbs(path) {
		path = filepath.Join(a.env.Project, path)
	}
	path, _ = filepath.Abs(path)
	return path
}

// mayRead judges the file that s leads to, at target. Without an expression only
// a real feed gives anything away, but with one any JSON would.
func (a *app) mayRead(s source, target string) error {
	if slices.ContainsFunc(a.sources, func(named source) bool { return named.web == nil && a.path(named) == a.path(s) }) {
		return nil
	}
	project := a.path(source{url: "."})
	if within(filepath.Join(project, "data"), target) != nil {
		return errPrivate
	}
	names := within(project, target)
	if names == nil && s.items != nil {
		return errOutside
	}
	if slices.ContainsFunc(append(names, filepath.Base(target)), func(name string) bool { return strings.HasPrefix(name, ".") }) {
		return errPrivate
	}
	return nil
}

// within returns the names between folder and path, or nil if path is not below
// it. It compares folders and not their names, which have many spellings.
func within(folder, path string) (names []string) {
	want, err := os.Stat(folder)
	for ; err == nil && filepath.Dir(path) != path; path = filepath.Dir(path) {
		names = append(names, filepath.Base(path))
		if parent, err := os.Stat(filepath.Dir(path)); err == nil && os.SameFile(parent, want) {
			return names
		}
	}
	return nil
}

func unreadable(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return errors.New(err.Error() + "; check the path and the file's permissions")
}
