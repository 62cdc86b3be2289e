package topology

import (
	"fmt"
	"reflect"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
)

// Files come from outside and any field may be absent, where expr-lang would
// stop with an error. This file rewrites expressions so that absence is nil,
// and nil is false.

const runName = "$run"

// A run is the state of one evaluation.
type run struct{ missed bool }

func lenientOptions() []expr.Option {
	return []expr.Option{
		expr.Patch(lenient{}),
		expr.Function("$field", func(args ...any) (any, error) {
			v := member(args[1], args[2])
			if v == nil {
				args[0].(*run).missed = true
			}
			return v, nil
		}),
		expr.Function("$ordered", func(args ...any) (any, error) { return ordered(args[0].(string), args[1], args[2]) }),
		expr.Function("$truth", func(args ...any) (any, error) { return truth(args[0]) }),
		expr.Function("$list", func(args ...any) (any, error) {
			if args[0] == nil {
				return []any{}, nil
			}
			return args[0], nil
		}),
	}
}

type lenient struct{}

func (lenient) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.MemberNode:
		if !n.Method {
			ast.Patch(node, call("$field", &ast.IdentifierNode{Value: runName}, n.Node, n.Property))
		}
	case *ast.BinaryNode:
		switch n.Operator {
		case "<", "<=", ">", ">=":
			ast.Patch(node, call("$ordered", &ast.StringNode{Value: n.Operator}, n.Left, n.Right))
		case "&&", "and", "||", "or":
			n.Left, n.Right = call("$truth", n.Left), call("$truth", n.Right)
		}
	case *ast.UnaryNode:
		if n.Operator == "!" || n.Operator == "not" {
			n.Node = call("$truth", n.Node)
		}
	case *ast.ConditionalNode:
		if n.Cond != n.Exp1 { // they are one node in `a ?: b`
			n.Cond = call("$truth", n.Cond)
		}
	case *ast.BuiltinNode:
		switch n.Name {
		case "any", "all", "none", "one", "filter", "count", "find":
			if test, ok := n.Arguments[len(n.Arguments)-1].(*ast.PredicateNode); ok {
				test.Node = call("$truth", test.Node)
			}
		}
		if n.Name == "any" || n.Name == "one" || n.Name == "count" || n.Name == "len" {
			n.Arguments[0] = call("$list", n.Arguments[0])
		}
	}
}

func call(name string, args ...ast.Node) ast.Node {
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: name}, Arguments: args}
}

// builtinCalls keeps round(x) and date(x) working beside the names round and
// date, and makes now() the activation's pinned time.
type builtinCalls struct{}

func (builtinCalls) Visit(node *ast.Node) {
	n, ok := (*node).(*ast.CallNode)
	if !ok {
		return
	}
	if callee, ok := n.Callee.(*ast.IdentifierNode); ok {
		switch callee.Value {
		case "round", "date":
			ast.Patch(node, &ast.BuiltinNode{Name: callee.Value, Arguments: n.Arguments})
		case "now":
			ast.Patch(node, callee)
		}
	}
}

func member(from, key any) any {
	if fields, ok := from.(map[string]any); ok {
		if name, ok := key.(string); ok {
			return fields[name]
		}
		return fields[fmt.Sprint(key)]
	}
	v, k := reflect.ValueOf(from), reflect.ValueOf(key)
	switch {
	case v.Kind() == reflect.Slice && k.CanInt():
		i := int(k.Int())
		if i < 0 {
			i += v.Len()
		}
		if 0 <= i && i < v.Len() {
			return v.Index(i).Interface()
		}
	case v.Kind() == reflect.Map && k.IsValid() && k.Type().AssignableTo(v.Type().Key()):
		if item := v.MapIndex(k); item.IsValid() {
			return item.Interface()
		}
	}
	return nil
}

func truth(v any) (bool, error) {
	if b, ok := v.(bool); ok || v == nil {
		return b, nil
	}
	return false, fmt.Errorf("a condition gives %s, not true or false; compare it, as with == or != nil", kindOf(v))
}
