package topology

import (
	"fmt"
	html "html/template"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template"
)

// A Template is a compiled Go template over the names of a Scope.
type Template struct {
	text  string
	uses  usage
	peers map[string]string // see Scope.among
	plain *template.Template
	html  func() (*html.Template, error)
}

const templateName = "template"

var (
	templatePlace   = regexp.MustCompile(`^(?:html/)?template: ?template:(\d+)(?::\d+)?: (?:executing "[^"]*" )?`)
	missingField    = regexp.MustCompile(`^at <(.*)>: (?:map has no entry for key "(.*)"|nil pointer evaluating .*\.(.*)|can't evaluate field (\S*) in .*)$`)
	unknownFunction = regexp.MustCompile(`^function "(.*)" not defined$`)
)

// ParseTemplate compiles a template.
func ParseTemplate(s string) (*Template, error) {
	t := &Template{text: s}
	var err error
	if t.plain, err = template.New(templateName).Option("missingkey=error").Funcs(t.functions()).Parse(s); err != nil {
		return nil, explainTemplate(err)
	}
	for _, defined := range t.plain.Templates() {
		t.uses.walk(defined.Root, defined.Name() == templateName)
	}
	if t.uses.err != nil {
		return nil, fmt.Errorf("template: %w", t.uses.err)
	}
	t.html = sync.OnceValues(func() (*html.Template, error) {
		page := html.New(templateName).Option("missingkey=error").Funcs(t.functions())
		for _, defined := range t.plain.Templates() {
			if _, err := page.AddParseTree(defined.Name(), defined.Copy()); err != nil {
				return nil, err
			}
		}
		return page.Lookup(templateName), nil
	})
	return t, nil
}

// String returns the template as written.
func (t *Template) String() string { return t.text }

// Render fills the template. A missing field is an error.
func (t *Template) Render(s *Scope) (string, error) { return t.RenderFor("", s) }

// RenderFor is Render for output to a path; for an HTML file, values are escaped.
func (t *Template) RenderFor(to string, s *Scope) (string, error) {
	if !strings.Contains(t.text, "{{") {
		return t.text, nil
	}
	if s == nil {
		s = new(Scope)
	}
	s = s.among(t.peers)
	names := t.uses.names
	if t.uses.all {
		names = slices.AppendSeq(scopeNames(), maps.Keys(s.Extra))
	}
	data, err := s.values(names)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	if ext := strings.ToLower(path.Ext(to)); ext == ".html" || ext == ".htm" {
		err = t.executeHTML(&out, s, data)
	} else {
		err = t.execute(&out, s, data)
	}
	if err != nil {
		return "", explainTemplate(err)
	}
	return out.String(), nil
}

func (t *Template) execute(out *strings.Builder, s *Scope, data any) error {
	if !t.uses.scope {
		return t.plain.Execute(out, data)
	}
	own, err := t.plain.Clone()
	if err != nil {
		return err
	}
	return own.Option("missingkey=error").Funcs(t.scopeFunctions(s)).Execute(out, data)
}

// executeHTML always clones, because a template that has been run can no longer be cloned.
func (t *Template) executeHTML(out *strings.Builder, s *Scope, data any) error {
	page, err := t.html()
	if err != nil {
		return err
	}
	if page, err = page.Clone(); err != nil {
		return err
	}
	return page.Option("missingkey=error").Funcs(t.scopeFunctions(s)).Execute(out, data)
}

func explainTemplate(err error) error {
	place := templatePlace.FindStringSubmatch(err.Error())
	if place == nil {
		return err
	}
	message := strings.TrimPrefix(err.Error(), place[0])
	if m := missingField.FindStringSubmatch(message); m != nil {
		message = fmt.Sprintf(`%s: there is no field %q; if it is optional, write {{expr "doc.field ?? 'default'"}}`, m[1], m[2]+m[3]+m[4])
		if name := m[2]; strings.HasPrefix(m[1]+".", "."+name+".") && name != "doc" && Nearest(name, scopeNames()) != "" {
			message = fmt.Sprintf("%s: there is no field %q; %s", m[1], name, suggest(name, scopeNames()))
		}
	} else if m := unknownFunction.FindStringSubmatch(message); m != nil {
		if slices.Contains(scopeNames(), m[1]) {
			message = fmt.Sprintf("unknown function %q; write .%s, with a dot", m[1], m[1])
		} else {
			known := []string{"read", "files", "json", "csv", "hash", "expr", "printf", "index", "len", "slice", "eq", "and", "or", "not"}
			message = fmt.Sprintf("unknown function %q; %s", m[1], suggest(m[1], append(known, sharedNames()...)))
		}
	}
	return &explained{fmt.Sprintf("template line %s: %s", place[1], message), err}
}

// Values is a JSON-like tree whose strings are templates, such as a command's arguments.
type Values struct{ tree any }

// ParseValues compiles every string in a tree of map[string]any and []any.
func ParseValues(v any) (Values, error) {
	tree, err := mapLeaves(v, func(leaf any) (any, error) {
		if s, ok := leaf.(string); ok {
			return ParseTemplate(s)
		}
		return leaf, nil
	})
	return Values{tree}, err
}

// Render returns a fresh tree with every string filled. The zero Values gives nil.
func (v Values) Render(s *Scope) (any, error) {
	return mapLeaves(v.tree, func(leaf any) (any, error) {
		if t, ok := leaf.(*Template); ok {
			return t.Render(s)
		}
		return leaf, nil
	})
}

func (v Values) templates() (all []*Template) {
	_, _ = mapLeaves(v.tree, func(leaf any) (any, error) { // this visit never fails
		if t, ok := leaf.(*Template); ok {
			all = append(all, t)
		}
		return leaf, nil
	})
	return all
}

func mapLeaves(v any, f func(any) (any, error)) (_ any, err error) {
	switch v := v.(type) {
	case map[string]any:
		out := make(map[string]any, len(v))
		for _, k := range slices.Sorted(maps.Keys(v)) { // reads and errors come in the same order each time
			if out[k], err = mapLeaves(v[k], f); err != nil {
				return nil, fmt.Errorf("%s: %w", k, err)
			}
		}
		return out, nil
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			if out[i], err = mapLeaves(item, f); err != nil {
				return nil, fmt.Errorf("item %d: %w", i+1, err)
			}
		}
		return out, nil
	}
	return f(v)
}
