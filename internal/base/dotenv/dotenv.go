// Package dotenv reads a file of NAME=value lines, as people write them for sh,
// cmd and PowerShell. The usual parsers drop a password's $ and a path's
// backslashes without a word. It knows no variable's meaning, and no error of
// its quotes a value.
package dotenv

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	remark     = regexp.MustCompile(`^(?i:$|#|;|::|//|@?rem(\s+[^\s=]|$)|@echo\s+off$)`)
	assignment = regexp.MustCompile(`^(?i:(export\s+|@?set\s+"?|\$env:))?([\pL_][\pL\pN_.]*)\s*[=:]`)
	// A Windows path begins with a drive, a server or a dot, and one backslash.
	windowsPath = regexp.MustCompile(`^([A-Za-z]:|\\\\[\w.-]+|\.\.?|%\w+%|\$env:\w+)\\[^\\]`)
	escaped     = regexp.MustCompile(`(?s)^([^\\]|\\[nr\\"$!` + "`" + `])*$`)
	reference   = regexp.MustCompile(`\$\{[^}]*\}?|\$env:\w+|\$[A-Z_][A-Z0-9_]*`)
	special     = regexp.MustCompile(`\\.|` + reference.String())
	comment     = regexp.MustCompile(`\s#.*`)
	percent     = regexp.MustCompile(`%\w+%`)
)

type parser struct {
	lines   []string
	at      int
	values  map[string]string
	outside func(string) (string, bool)
}

// Parse reads text whose lines end in LF. A value may name an earlier variable,
// or one that outside has. An error begins with its line's number.
func Parse(text string, outside func(string) (string, bool)) (map[string]string, error) {
	p := &parser{lines: strings.Split(text, "\n"), values: map[string]string{}, outside: outside}
	for ; p.at < len(p.lines); p.at++ {
		number := p.at + 1
		if err := p.statement(trim(p.lines[p.at])); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	return p.values, nil
}

// Format writes values so that [Parse] gives them back.
func Format(values map[string]string) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "\n", `\n`, "\r", `\r`)
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := `'` + values[name] + `'`
		if strings.ContainsAny(values[name], "'\n\r") {
			value = `"` + escape.Replace(values[name]) + `"`
		}
		text.WriteString(name + "=" + value + "\n")
	}
	return text.String()
}

// trim also removes what cannot be seen, and comes along when a key is pasted.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}

func (p *parser) statement(line string) (err error) {
	if remark.MatchString(line) {
		return nil
	}
	m := assignment.FindStringSubmatch(line)
	if m == nil {
		return errors.New("this is not a setting; write NAME=value, with only letters, digits and _ in the name, or begin the line with #")
	}
	keyword, name, rest := strings.ToLower(m[1]), m[2], line[len(m[0]):]
	var value string
	if strings.HasSuffix(keyword, `"`) { // set "NAME=value"
		value, err = p.quoted(`"`, rest)
	} else {
		value, err = p.value(rest)
	}
	if err != nil {
		return fmt.Errorf("the value of %s %w", name, err)
	}
	if strings.Contains(keyword, "set") {
		value = percent.ReplaceAllStringFunc(value, func(ref string) string { return p.known(strings.Trim(ref, "%"), ref) })
	}
	p.values[name] = value
	return nil
}

func (p *parser) value(rest string) (string, error) {
	switch value := trim(rest); {
	case strings.HasPrefix(value, `"`), strings.HasPrefix(value, "'"):
		return p.quoted(value[:1], value[1:])
	case strings.IndexAny(value, "“”‘’„«") == 0:
		return "", errors.New(`is in curly quotes; write straight ones, as in NAME="value"`)
	}
	return p.expand(trim(comment.ReplaceAllString(rest, "")), false)
}

// quoted reads on to the closing quote, which may be on a later line.
func (p *parser) quoted(quote, rest string) (string, error) {
	escapes := quote == `"` && !windowsPath.MatchString(rest)
	var lines []string
	end := closing(rest, quote[0], escapes)
	for ; end < 0; end = closing(rest, quote[0], escapes) {
		if p.at++; p.at == len(p.lines) {
			return "", errors.New("has no closing quote; add one")
		}
		lines, rest = append(lines, rest), p.lines[p.at]
	}
	if after := trim(strings.TrimPrefix(trim(rest[end+1:]), ";")); after != "" && after[0] != '#' {
		return "", errors.New("goes on after a quote; close each quote on its line, and put a value that holds one kind in the other")
	}
	value := strings.Join(append(lines, rest[:end]), "\n")
	if quote == "'" {
		return value, nil
	}
	return p.expand(value, escapes && escaped.MatchString(value))
}

func closing(line string, quote byte, escapes bool) int {
	for i := 0; i < len(line); i++ {
		if line[i] == quote {
			return i
		} else if line[i] == '\\' && escapes {
			i++
		}
	}
	return -1
}

// expand leaves a $ that names no variable, since it is a part of a password.
func (p *parser) expand(value string, escapes bool) (_ string, err error) {
	pattern := special
	if windowsPath.MatchString(value) {
		pattern = reference
	}
	value = pattern.ReplaceAllStringFunc(value, func(found string) string {
		switch {
		case escapes && found == `\n`:
			return "\n"
		case escapes && found == `\r`:
			return "\r"
		case found[0] == '\\' && (escapes || found == `\$`):
			return found[1:]
		case found[0] == '\\':
			return found
		case !strings.HasPrefix(found, "${"):
			return p.known(strings.TrimPrefix(found[1:], "env:"), found)
		}
		value, set := p.lookup(strings.TrimSuffix(found[2:], "}"))
		if !set || !strings.HasSuffix(found, "}") {
			err = errors.New("has a ${...} that names no variable; set that on an earlier line, or put the value in single quotes to keep it as it is")
		}
		return value
	})
	return value, err
}

func (p *parser) lookup(name string) (string, bool) {
	if value, set := p.values[name]; set {
		return value, true
	}
	return p.outside(name)
}

func (p *parser) known(name, otherwise string) string {
	if value, set := p.lookup(name); set && name != "_" { // shells set _, and nobody means it
		return value
	}
	return otherwise
}
