package topology

import (
	"slices"
	"strconv"
	"text/template/parse"
)

// This file builds the pieces that [usage.walk] adds to a template's tree.

func command(at parse.Pos, function string, args ...parse.Node) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: append([]parse.Node{parse.NewIdentifier(function).SetPos(at)}, args...)}
}

func pipeOf(c *parse.CommandNode) *parse.PipeNode {
	return &parse.PipeNode{NodeType: parse.NodePipe, Pos: c.Pos, Cmds: []*parse.CommandNode{c}}
}

// depthChange gives {{$_ := _depth by}}, which prints nothing.
func depthChange(at parse.Pos, by int64) parse.Node {
	pipe := pipeOf(command(at, depthFunction, &parse.NumberNode{NodeType: parse.NodeNumber, Pos: at, IsInt: true, Int64: by, Text: strconv.FormatInt(by, 10)}))
	pipe.Decl = []*parse.VariableNode{{NodeType: parse.NodeVariable, Pos: at, Ident: []string{"$_"}}}
	return &parse.ActionNode{NodeType: parse.NodeAction, Pos: at, Pipe: pipe}
}

// guardFiles turns X.doc.y into (_file "doc" X).doc.y, and likewise for text, so
// that a part of a file that could not be read fails with the cause. At the top,
// the input's own parts have been read already.
func guardFiles(n parse.Node, top bool) parse.Node {
	at := n.Position()
	var start parse.Node
	var names []string
	switch n := n.(type) {
	case *parse.FieldNode:
		start, names = &parse.DotNode{NodeType: parse.NodeDot, Pos: at}, n.Ident
	case *parse.VariableNode:
		start, names, top = &parse.VariableNode{NodeType: parse.NodeVariable, Pos: at, Ident: n.Ident[:1]}, n.Ident[1:], false
	case *parse.ChainNode:
		start, names, top = n.Node, n.Field, false
	}
	chain := func(names []string) parse.Node {
		if len(names) == 0 {
			return start
		}
		switch start := start.(type) {
		case *parse.DotNode:
			return &parse.FieldNode{NodeType: parse.NodeField, Pos: at, Ident: names}
		case *parse.VariableNode:
			return &parse.VariableNode{NodeType: parse.NodeVariable, Pos: at, Ident: slices.Concat(start.Ident, names)}
		}
		return &parse.ChainNode{NodeType: parse.NodeChain, Pos: at, Node: start, Field: names}
	}
	done := 0
	for i, name := range names {
		if (name == "doc" || name == "text") && (i > 0 || !top) {
			part := &parse.StringNode{NodeType: parse.NodeString, Pos: at, Quoted: strconv.Quote(name), Text: name}
			start, done = pipeOf(command(at, fileFunction, part, chain(names[done:i]))), i
			n = chain(names[done:])
		}
	}
	return n
}
