package topology

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/expr-lang/expr"

	"github.com/myelin/myelin/internal/base/wording"
)

// A sharedFunction is called alike from templates and from expressions.
type sharedFunction struct {
	takes int
	help  string
	call  func(a *arguments) (any, error)
}

var sharedFunctions = sync.OnceValue(func() map[string]sharedFunction {
	return map[string]sharedFunction{
		"similarity": {2, "two texts", func(a *arguments) (any, error) { return wording.Similarity(a.text(0), a.text(1)), nil }},
		"coverage":   {2, "a text and its source", func(a *arguments) (any, error) { return wording.Coverage(a.text(0), a.text(1)), nil }},
		"alike":      {2, "a list of texts and a number", func(a *arguments) (any, error) { return wording.Alike(a.texts(0), a.number(1)), nil }},
		"mentions":   {2, "a text and a list of phrases", func(a *arguments) (any, error) { return wording.Mentions(a.text(0), a.texts(1)), nil }},
		"excerpt":    {2, "a text and a length", func(a *arguments) (any, error) { return excerpt(a.text(0), max(0, int(a.number(1)))), nil }},
		"findAll":    {2, "a text and a regular expression", func(a *arguments) (any, error) { return findAll(a.meter, a.text(0), a.text(1)) }},
		"hash":       {1, "one value", func(a *arguments) (any, error) { return textHash(a.text(0)), nil }},
		"domain":     {1, "a link", func(a *arguments) (any, error) { return domain(a.text(0)), nil }},
		"extend":     {2, "two objects", func(a *arguments) (any, error) { return extend(a.values[0], a.values[1]) }},
	}
})

func sharedNames() []string { return slices.Sorted(maps.Keys(sharedFunctions())) }

func (r *run) callShared(name string, values []any) (any, error) {
	f := sharedFunctions()[name]
	a := arguments{meter: &r.meter, values: values, wrong: len(values) != f.takes}
	if !a.wrong {
		if err := r.affordShared(name, values); err != nil {
			return nil, err
		}
		if v, err := f.call(&a); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		} else if !a.wrong {
			return v, r.add(sizeOf(v))
		}
	}
	return nil, fmt.Errorf("%s takes %s", name, f.help)
}

// affordShared counts a call's work, which for some grows with the product of two sizes.
func (r *run) affordShared(name string, values []any) error {
	if name == "extend" { // it looks at no value
		return nil
	}
	w, err := r.affordCopy(values)
	switch items := int64(sizeOf(values[len(values)-1]) / itemBytes); name {
	case "alike":
		return cmp.Or(err, r.spend(int64(w.values)*int64(w.values)*valueWork))
	case "mentions":
		return cmp.Or(err, r.spend(items*int64(sizeOf(values[0]))/stepWork))
	}
	return err
}

// sharedOptions declares only what is called, so the other names stay free for variables.
// [lenient] turns each call into one of [run.callShared].
func sharedOptions(called []string) (options []expr.Option) {
	for name := range sharedFunctions() {
		if slices.Contains(called, name) {
			options = append(options, expr.Function(name, func(...any) (any, error) { return nil, nil }))
		}
	}
	return options
}

// arguments reads a call's values. A missing field is an empty text or list.
type arguments struct {
	meter  *meter
	values []any
	wrong  bool
}

func (a *arguments) text(i int) string { return a.shown(a.values[i]) }

func (a *arguments) shown(v any) string {
	text, err := show(v)
	a.wrong = a.wrong || err != nil
	return text
}

func (a *arguments) texts(i int) (texts []string) {
	list := reflect.ValueOf(a.values[i])
	if list.Kind() != reflect.Slice {
		a.wrong = a.wrong || list.IsValid()
		return nil
	}
	for at := range list.Len() {
		texts = append(texts, a.shown(list.Index(at).Interface()))
	}
	return texts
}

func (a *arguments) number(i int) (f float64) {
	n := exact(a.values[i])
	if a.wrong = a.wrong || n == nil; n != nil {
		f, _ = n.Float64()
	}
	return f
}
