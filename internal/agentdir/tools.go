package agentdir

import (
	"slices"
	"strings"
	"unicode"

	"github.com/myelin/myelin/bridge/tool"
)

var (
	everyones = []string{"calculator", "clock", "workspace.*", "memory.*", "skills.*", "agent.send", "agent.list"}
	// granted are the built-in tools that must be listed, whatever an MCP server is called.
	granted = []string{"code.run", "http.fetch", "web.search", "pipeline.set", "pipeline.adjust", "agent.create", "agent.redefine", "agent.destroy"}
	ranks   = []string{"agent", "cxo", "role", "skill"}
)

// Has reports whether the agent may use a tool. An alias is a name of its own here.
func (a *Agent) Has(name string) bool {
	if a.ID == "" || tool.Matches(name, everyones...) || tool.Matches(name, a.Listed...) {
		return true
	}
	for server, config := range a.Config.MCP.Servers {
		if !config.Disabled && strings.HasPrefix(name, server+".") && !slices.Contains(granted, Canonical(name)) {
			return true
		}
	}
	return slices.ContainsFunc(a.Config.API.Endpoints, func(e Endpoint) bool { return name == "api."+e.Name })
}

// Confirms reports whether a person must approve each use of a tool, by any of its names.
func (a *Agent) Confirms(name string) bool {
	return a.ID != "" && slices.ContainsFunc(aliases(name), func(alias string) bool {
		return tool.Matches(alias, a.Config.Confirm...)
	})
}

// Canonical gives agent.create for role.create, and so on. Other names are unchanged.
func Canonical(name string) string { return aliases(name)[0] }

// aliases gives all the names of a tool, the canonical one first.
func aliases(name string) []string {
	rank, verb, _ := strings.Cut(name, ".")
	if !slices.Contains(ranks, rank) || verb != "create" && verb != "redefine" && verb != "destroy" {
		return []string{name}
	}
	names := make([]string, len(ranks))
	for i, rank := range ranks {
		names[i] = rank + "." + verb
	}
	return names
}

// listedTools gives the tools that are listed under a heading for them, or under its sub-headings.
func listedTools(rules string) []string {
	var names []string
	level, indent := 0, -1 // of the heading for tools, and of the last tool
	for b := range blocks(rules) {
		switch {
		case b.level > 0:
			indent = -1
			if b.level <= level || forbidding().MatchString(plain(b.text)) {
				level = 0
			}
			if level == 0 && isToolsHeading(b.text) {
				level = b.level
			}
		case level == 0 || !b.item:
		case indent >= 0 && b.indent >= indent+2: // a note on the tool above
		default:
			found := itemTools(b.text)
			if names, indent = append(names, found...), -1; len(found) > 0 {
				indent = b.indent
			}
		}
	}
	return names
}

// forbidding matches a sub-heading such as "Never use", which ends the list.
var forbidding = lazily(`\b(not?|never|don.t|avoid|forbidden|banned|denied|disabled|disallowed|unavailable)\b|[禁不勿]`)

func isToolsHeading(text string) bool {
	is := func(text string) bool {
		text = strings.TrimFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
		return text == "tools" || text == "available tools" || text == "可用工具"
	}
	// Brackets may hold a translation, but "Tools (never use)" grants nothing.
	title, gloss, glossed := strings.Cut(plain(text), "(")
	return is(title) && (!glossed || is(gloss))
}

const namePattern = `(?:[\p{L}\p{N}_][\p{L}\p{N}_.-]*\*?|\*)`

var (
	markedName = lazily("^(?:\\*\\*`(" + namePattern + ")`:?\\*\\*|`(" + namePattern + ")`|\\*\\*(" + namePattern + "):?\\*\\*)")
	bareName   = lazily(`^(` + namePattern + `)\s*(?:$|[:(,、—–]|\s-+\s)`)
)

// itemTools gives the names that a list item starts with. A sentence has none.
func itemTools(text string) []string {
	var names []string
	text = strings.NewReplacer("：", ":", "，", ",", "（", "(").Replace(text)
	for {
		var name string
		if m := markedName().FindStringSubmatch(text); m != nil {
			name, text = m[1]+m[2]+m[3], text[len(m[0]):]
		} else if m := bareName().FindStringSubmatch(text); m != nil && isToolName(m[1]) {
			name, text = m[1], text[len(m[1]):]
		} else {
			return names
		}
		names = append(names, name)
		text = strings.TrimSpace(text)
		rest := strings.TrimLeft(text, ",、")
		if rest == text {
			return names
		}
		text = strings.TrimSpace(rest)
	}
}

// isToolName tells a bare name from a label such as "Note", and from Chinese prose, which has no spaces.
func isToolName(word string) bool {
	if strings.HasSuffix(word, ".") {
		return false
	}
	return strings.ContainsAny(word, ".*") ||
		!strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII }) && !unicode.IsUpper(rune(word[0]))
}
