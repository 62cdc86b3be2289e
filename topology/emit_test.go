package topology

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestEmitPath(t *testing.T) {
	scope := jsonScope(`{"category": "../a: b", "e": "Errors", "none": ""}`)
	hash := shortHash("x.txt", hashDigits)
	for _, c := range []struct {
		emit   string
		target Target
		want   string
	}{
		{"plans/plan_*.json", Target{Key: "ping_7"}, "plans/plan_ping_7.json"},
		{"out/*.md", Target{Key: "a/b"}, "out/a__b.md"},
		{"out/**/s_*.md", Target{Key: "a/b"}, "out/a/s_b.md"},
		{"out/**/*.md", Target{Key: "b", Part: 2}, "out/b.2.md"},
		{"out/**", Target{Key: "a/b.md"}, "out/a/b.md"},
		{"out/**/index.md", Target{Key: "a/b"}, "out/a/b/index.md"},
		{"out/*.md", Target{Key: "x", Clash: "x.txt", Part: 1}, "out/x-" + hash + ".1.md"},
		{"out/", Target{Name: "A.md"}, "out/A.md"},
		{"out/", Target{Name: "x.md", Clash: "x.txt", Part: 3}, "out/x-" + hash + ".3.md"},
		{"./all.json", Target{Key: "k", Clash: "x.txt"}, "all.json"},
		{"all.json", Target{Part: 12}, "all.12.json"},
		{"out/*", Target{Key: "a.tmp"}, "out/a.tmp_"},
		{"out/*.md", Target{}, "out/_.md"},
		{"sorted/{{.doc.category}}/*.json", Target{Key: "k", Scope: scope}, "sorted/_..__a_ b/k.json"},
		{"{{.doc.e}}/{{.doc.none}}/{{.date}}.md", Target{Scope: scope}, "_Errors/_/2026-03-04.md"},
	} {
		assert.Equal(t, c.want, requireUsable(t, must(ParseEmit(c.emit)), c.target))
	}

	e, long := must(ParseEmit("out/*.md")), strings.Repeat("é", 300)
	assert.NotEqual(t, requireUsable(t, e, Target{Key: long + "a"}), requireUsable(t, e, Target{Key: long + "b"}))
	assert.False(t, must(ParseEmit("*/x")).Match("errors/x"))
	_, err := must(ParseEmit("{{.doc.absent}}/x")).Path(Target{Scope: scope})
	assert.ErrorContains(t, err, `no field "absent"`)
}

func TestBadEmits(t *testing.T) {
	for emit, want := range map[string]string{
		"": "empty", "/x": "absolute", "../x": "..", ".x/*": "hidden", "Errors/*": "only the kernel", "notices/": "only the kernel",
		"{a,b}/*": "braces", "[a]": "braces", "a/**.md": "**/*", "a/*.tmp": "temporary", "{{.x": "no }}", "{{nope}}": "unknown function",
		strings.Repeat("a", 256): "255",
	} {
		_, err := ParseEmit(emit)
		assert.ErrorContains(t, err, want, emit)
	}
}

func requireUsable(t require.TestingT, e *Emit, target Target) string {
	path, err := e.Path(target)
	require.NoError(t, err)
	require.NoError(t, CheckPath(path))
	require.True(t, e.Match(path), "%s gave %q", e, path)
	for name := range strings.SplitSeq(path, "/") {
		require.False(t, Ignored(name) || len(name) > maxName, "%s gave %q", e, path)
	}
	return path
}

// check runs a property with a fixed seed, unless one is given on the command line.
func check(t *testing.T, property func(*rapid.T)) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		require.NoError(t, flag.Set("rapid.seed", "1"))
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			property(t)
		}
	})
}

func joined(most int, parts ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 1, most), func(s []string) string { return strings.Join(s, "") })
}

func TestEveryPathMatchesItsEmit(t *testing.T) {
	hostile := rapid.OneOf(rapid.String(), joined(4, "", ".", "..", "/", `\`, "~", "#", "$", "4913", "tmp", ".swp", "errors",
		"c:", "\u0301", "\u1161", "\xff", "\x01", "İ", strings.Repeat("é", 200)))
	check(t, func(t *rapid.T) {
		e, err := ParseEmit(joined(6, "a", "É", "ᄀ", "~", "#", "/", "*", "**/", ".", ".md", "{{.text}}").Draw(t, "emit"))
		if err != nil {
			return
		}
		requireUsable(t, e, Target{
			Key: hostile.Draw(t, "key"), Name: hostile.Draw(t, "name"), Part: rapid.IntRange(0, 11).Draw(t, "part"),
			Clash: rapid.SampledFrom([]string{"", "x"}).Draw(t, "clash"),
			Scope: &Scope{Extra: map[string]any{"text": hostile.Draw(t, "field")}},
		})
	})
}

func hasEdge(e *Emit, p *Pattern) bool {
	return len((&Topology{Nodes: []*Node{{ID: "a", Emit: []*Emit{e}}, {ID: "b", Watch: []*Pattern{p}}}}).Edges()) > 0
}

func TestGraphHasEveryEdgeThatAFileCanTravel(t *testing.T) {
	check(t, func(t *rapid.T) {
		e, err := ParseEmit(joined(4, "a", "B", "/", "*", "**/", ".x").Draw(t, "emit"))
		p, err2 := ParsePattern(joined(4, "a", "b", "/", "*", "**/", "**", "?", "{a,b/}", "[0-9]", ".x").Draw(t, "watch"))
		if err != nil || err2 != nil {
			return
		}
		key := joined(3, "a", "b", "/", ".x").Draw(t, "key")
		if path := must(e.Path(Target{Key: key, Name: key, Part: rapid.IntRange(0, 1).Draw(t, "part")})); p.Match(path) {
			require.True(t, hasEdge(e, p), "%s travels from %s to %s", path, e, p)
		}
	})
}

func TestEdges(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"a/x_*.json", "a/*_y.json"}: true, {"a/**/*.md", "a/b/c/d.md"}: true, {"a/{{.key}}/*", "A/b/c"}: true, {"a/", "a/*.md"}: true,
		{"a/*.json", "a/*.md"}: false, {"a/*", "a/*/*"}: false, {"a/xb", "a/**/b"}: false, {"a/**/b", "a/?b"}: false,
		{"*/x", "errors/**"}: false, {"a/x_*", "a/x_"}: false, {"a/b1", "a/b[a-z]"}: false,
	} {
		assert.Equal(t, want, hasEdge(must(ParseEmit(pair[0])), must(ParsePattern(pair[1]))), pair)
	}
}

func TestAThousandNodes(t *testing.T) {
	var src strings.Builder
	src.WriteString("nodes:\n")
	for i := range 1000 {
		fmt.Fprintf(&src, "  - {id: n%d, type: copy, watch: 's%d/*.json', emit: 's%d/*.json'}\n", i, i, i+1)
	}
	start := time.Now()
	assert.Len(t, load(t, src.String()).Edges(), 999)
	assert.Less(t, time.Since(start), 10*time.Second)
}
