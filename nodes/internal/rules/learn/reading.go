package learn

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/nodes"
)

var (
	readingVerbs = strings.Fields("read list get find search show look lookup query fetch check count status recall describe view report return tell")
	actingVerbs  = strings.Fields("set write add append create save store put record log note remember schedule cancel delete remove " +
		"clear update move rename start stop pause play turn switch lock unlock post")
)

// acts reports whether a command was run for its effect. One that was run for its
// result needs a fresh reading of that each time, which a rule cannot give. A
// command need not declare that it only reads, so doubt counts as reading.
func acts(r nodes.Result, tools tool.Set) bool {
	t := tools[r.Command]
	if t == nil || t.Spec().ReadOnly {
		return false
	}
	help, _, _ := strings.Cut(t.Spec().Help, " ")
	name := r.Command[strings.LastIndexByte(r.Command, '.')+1:]
	words := strings.FieldsFunc(strings.ToLower(name+" "+help), func(r rune) bool { return !unicode.IsLetter(r) })
	says := func(verbs []string) bool {
		return slices.ContainsFunc(words, func(w string) bool {
			return slices.ContainsFunc(verbs, func(v string) bool { return w == v || w == v+"s" || w == v+"es" })
		})
	}
	return !says(readingVerbs) && (says(actingVerbs) || isReceipt(r.Result))
}

// isReceipt reports whether a result says no more than that the command ran.
func isReceipt(result json.RawMessage) bool {
	var fields map[string]any
	if len(result) > 0 && json.Unmarshal(result, &fields) != nil {
		return false
	}
	return len(fields) == 0 || len(fields) == 1 && fields["ok"] == true
}
