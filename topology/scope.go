package topology

import (
	"context"
	"fmt"
	"path"
	"time"
)

// A Scope is what expressions and templates see of one activation. Each
// function may be nil, and is called only for a text that uses its name.
type Scope struct {
	File
	Now time.Time
	// Context, if set, stops a template or an expression that is still at work.
	Context context.Context

	From    func() (map[string]File, error)
	Round   func() (int, error)
	Changed func() (bool, error)
	Read    func(path string) (File, error)
	Files   func(glob string) ([]File, error)

	// Extra holds more names, such as a regular expression's groups. They hide
	// built-in names that are spelled the same.
	Extra map[string]any
}

func scopeNames() []string {
	return []string{"doc", "text", "path", "name", "key", "from", "round", "changed", "date", "now"}
}

// values returns those of names that exist.
func (s *Scope) values(names []string) (map[string]any, error) {
	values := make(map[string]any, len(names)+1)
	for _, name := range names {
		v, ok, err := s.value(name)
		if err != nil {
			return nil, fmt.Errorf("%s of %s: %w", name, s.Path, err)
		}
		if ok {
			values[name] = v
		}
	}
	return values, nil
}

func (s *Scope) value(name string) (v any, ok bool, err error) {
	if v, ok := s.Extra[name]; ok {
		return v, true, nil
	}
	switch name {
	case "doc":
		v, err = s.Doc()
	case "text":
		v = s.Text()
	case "path":
		v = s.Path
	case "name":
		_, v = path.Split(s.Path)
	case "key":
		v = s.Key
	case "date":
		v = s.Now.Format(time.DateOnly)
	case "now":
		v = s.Now
	case "round":
		v, err = callOr(s.Round, 1)
	case "changed":
		v, err = callOr(s.Changed, true)
	case "from":
		var files map[string]File
		files, err = callOr(s.From, nil)
		views := make(map[string]any, len(files))
		for id, f := range files {
			views[id] = f.view()
		}
		v = views
	default:
		return nil, false, nil
	}
	return v, true, err
}

func callOr[T any](f func() (T, error), otherwise T) (T, error) {
	if f == nil {
		return otherwise, nil
	}
	return f()
}

// view leaves out a doc that does not parse, so only a text that asks for it fails.
func (f File) view() map[string]any {
	_, name := path.Split(f.Path)
	view := map[string]any{"path": f.Path, "name": name, "key": f.Key, "text": f.Text()}
	if doc, err := f.Doc(); err == nil {
		view["doc"] = doc
	}
	return view
}
