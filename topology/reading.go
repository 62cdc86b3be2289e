package topology

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

var errNoFiles = errors.New("other files cannot be read here")

// readers are the functions that look at other files, in templates and in expressions.
var readers = []string{"read", "files", "cite", "quote"}

// A Reference stands for some lines of a file, as they were when it was made.
type Reference struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	EndLine int    `json:"end_line"`
	// Hash is of those lines alone, so that what is added below them leaves it true.
	Hash string `json:"hash"`
}

// Cite refers to the lines of f from first to last, counted from 1, as far as it has them.
func (f File) Cite(first, last int) Reference {
	lines := f.lines(first, last)
	return Reference{f.Path, first, first + len(lines) - 1, textHash(strings.Join(lines, "\n"))}
}

func (f File) lines(first, last int) []string {
	all := strings.Split(strings.TrimSuffix(f.Text(), "\n"), "\n")
	from := min(max(first, 1)-1, len(all))
	return all[from:max(from, min(last, len(all)))]
}

func (s *Scope) file(path string) (File, error) {
	path = dropDotSlash(path)
	if err := CheckPath(path); err != nil {
		return File{}, err
	}
	if s.Read == nil {
		return File{}, errNoFiles
	}
	return s.Read(path)
}

func (s *Scope) read(path string) (map[string]any, error) {
	f, err := s.file(path)
	return f.view(), err
}

func (s *Scope) files(glob string) ([]any, error) {
	if s.Files == nil {
		return nil, errNoFiles
	}
	files, err := s.Files(glob)
	views := make([]any, len(files))
	for i, f := range files {
		views[i] = f.view()
	}
	return views, err
}

// cite refers to the whole of a file.
func (s *Scope) cite(path string) (map[string]any, error) {
	f, err := s.file(path)
	r := f.Cite(1, len(f.Content)+1)
	return map[string]any{"path": r.Path, "line": r.Line, "end_line": r.EndLine, "hash": r.Hash}, err
}

// quote gives the lines behind a reference, or nothing if they have changed or gone.
func (s *Scope) quote(reference any) (string, error) {
	var r Reference
	text, err := toJSON(reference)
	if err != nil || DecodeJSON([]byte(text), &r) != nil || r.Path == "" || r.Hash == "" {
		return "", fmt.Errorf("quote takes a reference, with path, line, end_line and hash, and got %.80s", text)
	}
	f, err := s.file(r.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if text = strings.Join(f.lines(r.Line, r.EndLine), "\n"); textHash(text) != r.Hash {
		text = ""
	}
	return text, err
}

// reader is one of the readers as an expression calls it, where a missing file is nil.
func (s *Scope) reader(name string) func(any) (any, error) {
	return func(arg any) (v any, err error) {
		path, isText := arg.(string)
		switch {
		case arg == nil:
			return nil, nil
		case name == "quote":
			return s.quote(arg)
		case !isText:
			return nil, fmt.Errorf("%s takes a path, and got %s", name, kindOf(arg))
		case name == "files":
			v, err = s.files(path)
		case name == "cite":
			v, err = s.cite(path)
		default:
			v, err = s.read(path)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		return native(v), err
	}
}
