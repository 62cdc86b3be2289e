package api

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const module = "github.com/myelin/myelin/"

// surface returns a line for each exported name that another module can import.
func surface(t *testing.T) (lines []string) {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", append([]string{
		"list", "-export", "-f", `{{if ne .Name "main"}}{{.ImportPath}} {{.Export}}{{end}}`,
	}, publicPackages(t)...)...)
	list.Stderr = os.Stderr
	out, err := list.Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(out)) {
		name, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", func(string) (io.ReadCloser, error) { return os.Open(file) }).Import(name)
		require.NoError(t, err)
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				for _, fact := range describe(pkg.Scope().Lookup(name)) {
					lines = append(lines, strings.TrimPrefix(pkg.Path(), module)+"."+name+fact)
				}
			}
		}
	}
	return lines
}

// publicPackages walks the tree itself, so that go test sees an edit and uses no cached result.
func publicPackages(t *testing.T) (names []string) {
	t.Helper()
	require.NoError(t, fs.WalkDir(os.DirFS(".."), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (entry.Name()[0] == '.' || slices.Contains([]string{"internal", "testdata", "node_modules", "playground"}, entry.Name())):
			return fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			names = append(names, module+path.Dir(name))
		}
		return nil
	}))
	slices.Sort(names)
	return slices.Compact(names)
}

func describe(o types.Object) []string {
	switch o := o.(type) {
	case *types.Const:
		return []string{fmt.Sprintf(" const %s = %s", spell(o.Type()), o.Val().ExactString())}
	case *types.Var:
		return []string{" var " + spell(o.Type())}
	case *types.TypeName:
		return describeType(o.Type())
	}
	return []string{" " + spell(o.Type())}
}

// describeType keeps an interface on one line, since a new method breaks those who implement it.
func describeType(t types.Type) (facts []string) {
	switch u := t.Underlying().(type) {
	case *types.Struct:
		facts = append(fields(u), " type struct")
	case *types.Interface:
		var methods []string
		for m := range u.Methods() {
			methods = append(methods, m.Name()+strings.TrimPrefix(spell(m.Type()), "func"))
		}
		return []string{" type interface{" + strings.Join(methods, "; ") + "}"}
	default:
		facts = []string{" type " + spell(u)}
	}
	for m := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if !m.Obj().Exported() {
			continue
		}
		kind := " pointer method "
		if types.NewMethodSet(t).Lookup(nil, m.Obj().Name()) != nil {
			kind = " method "
		}
		facts = append(facts, "."+m.Obj().Name()+kind+spell(m.Type()))
	}
	return facts
}

func fields(s *types.Struct) (facts []string) {
	for f := range s.Fields() {
		inner, isStruct := f.Type().Underlying().(*types.Struct)
		switch {
		case f.Exported() && f.Embedded():
			facts = append(facts, "."+f.Name()+" embedded "+spell(f.Type()))
		case f.Exported():
			facts = append(facts, "."+f.Name()+" field "+spell(f.Type()))
		case f.Embedded() && isStruct:
			facts = append(facts, fields(inner)...)
		}
	}
	return facts
}

// spell leaves out the names of a function's parameters, which may change.
func spell(t types.Type) string {
	f, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, (*types.Package).Name)
	}
	var generic, in, out []string
	for p := range f.TypeParams().TypeParams() {
		generic = append(generic, p.String()+" "+spell(p.Constraint()))
	}
	for v := range f.Params().Variables() {
		in = append(in, spell(v.Type()))
	}
	if f.Variadic() {
		in[len(in)-1] = "..." + strings.TrimPrefix(in[len(in)-1], "[]")
	}
	for v := range f.Results().Variables() {
		out = append(out, spell(v.Type()))
	}
	return "func" + bracket("[", generic, "]") + "(" + strings.Join(in, ", ") + ")" + bracket(" (", out, ")")
}

func bracket(open string, items []string, end string) string {
	if len(items) == 0 {
		return ""
	}
	return open + strings.Join(items, ", ") + end
}
