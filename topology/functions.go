package topology

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/myelin/myelin/internal/wording"
)

const (
	printFunction = "_print"
	testFunction  = "_test"
)

// functions replaces Go's comparisons and printf, which take a json.Number for text.
func (t *Template) functions() template.FuncMap {
	functions := t.scopeFunctions(new(Scope))
	functions[printFunction] = show
	functions[testFunction] = func(v any) any {
		if n, ok := v.(json.Number); ok {
			return native(n)
		}
		return v
	}
	functions["json"] = toJSON
	functions["csv"] = csvRow
	functions["printf"] = printf
	functions["ne"] = func(a, b any) bool { return !equal(a, b) }
	functions["eq"] = func(a, b any, more ...any) bool {
		return equal(a, b) || slices.ContainsFunc(more, func(c any) bool { return equal(a, c) })
	}
	for name, op := range map[string]string{"lt": "<", "le": "<=", "gt": ">", "ge": ">="} {
		functions[name] = func(a, b any) (bool, error) { return ordered(op, a, b) }
	}
	for name, f := range sharedFunctions() {
		functions[name] = f.named(name)
	}
	return functions
}

func (t *Template) scopeFunctions(s *Scope) template.FuncMap {
	return template.FuncMap{
		"read": s.read, "files": s.files, "cite": s.cite, "quote": s.quote,
		"expr": func(source string) (any, error) {
			if e := t.uses.exprs[source]; e != nil {
				return e.Eval(s)
			}
			return nil, errors.New("expr takes one expression in quotes")
		},
	}
}

// show prints a value as an author would write it, never in Go's syntax.
func show(v any) (string, error) {
	switch v := v.(type) {
	case nil:
		return "", nil
	case string:
		return v, nil
	case time.Time:
		return v.Format(time.RFC3339), nil
	case fmt.Stringer:
		return v.String(), nil
	}
	return toJSON(v)
}

func toJSON(v any) (string, error) {
	text, err := wording.JSON(v)
	return string(text), err
}

// csvRow gives one row with every cell quoted and no line end. A lone list is the row.
func csvRow(values ...any) (string, error) {
	if len(values) == 1 {
		if list, ok := values[0].([]any); ok {
			values = list
		}
	}
	cells := make([]string, len(values))
	for i, v := range values {
		cell, err := show(v)
		if err != nil {
			return "", err
		}
		// A spreadsheet would run such text as a formula; a negative number is harmless.
		if start := strings.TrimLeft(cell, " \n"); start != "" && strings.Contains("=+-@\t\r", start[:1]) && !isJSONNumber(cell) {
			cell = "'" + cell
		}
		cells[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
	}
	return strings.Join(cells, ","), nil
}

// textHash names a file by what it holds, where the name that it came with may be used again.
func textHash(text string) string {
	const digits = 12
	return shortHash(text, digits)
}

func printf(format string, args ...any) string {
	for i, arg := range args {
		if n, ok := arg.(json.Number); ok {
			args[i] = formattedNumber(n)
		}
	}
	return fmt.Sprintf(format, args...)
}

// A formattedNumber is whichever kind of number its verb asks for.
type formattedNumber json.Number

func (n formattedNumber) Format(f fmt.State, verb rune) {
	var v any = string(n)
	if strings.ContainsRune("eEfFgG", verb) {
		v, _ = json.Number(n).Float64()
	} else if strings.ContainsRune("dboxX", verb) {
		v, _ = exact(json.Number(n)).Int(nil)
	}
	_, _ = fmt.Fprintf(f, fmt.FormatString(f, verb), v)
}
