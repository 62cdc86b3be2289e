package topology

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/gobwas/glob"
)

// A shape is one folded glob without braces.
type shape struct {
	steps         []step
	stars         int
	head, tail    string // the literal text at each end
	before, after int    // runes before the first star and after the last
	glob          *glob.Pattern
	linear        func() *regexp.Regexp
}

// A step is one state of the automaton that a shape stands for.
type step struct {
	chars  charset
	repeat bool // any number of chars, or none
	// folders starts a "**/": this step and the slash after it may be skipped together.
	folders bool
}

// A charset is a list of inclusive ranges: low, high, low, high.
type charset []rune

func anyChar() charset  { return charset{0, 0x10FFFF} }
func notSlash() charset { return charset{0, '/' - 1, '/' + 1, 0x10FFFF} }

func (a charset) meets(b charset) bool {
	for i := 0; i < len(a); i += 2 {
		for j := 0; j < len(b); j += 2 {
			if a[i] <= b[j+1] && b[j] <= a[i+1] {
				return true
			}
		}
	}
	return false
}

type shapes []*shape

func (ss shapes) find(folded string) *shape {
	for _, s := range ss {
		if s.match(folded) {
			return s
		}
	}
	return nil
}

func (s *shape) match(folded string) bool {
	if !strings.HasPrefix(folded, s.head) || !strings.HasSuffix(folded, s.tail) {
		return false
	}
	// The glob library backtracks, which can cost the path's length to the power
	// of the stars. Past what is surely quick, a linear-time matcher takes over.
	n := len(folded)
	if s.glob != nil && (s.stars <= 1 || s.stars == 2 && n <= 512 || s.stars == 3 && n <= 96) {
		return s.glob.Match(folded)
	}
	return s.linear().MatchString(folded)
}

func newShape(folded string) (*shape, error) {
	steps, err := parseSteps(folded)
	if err != nil {
		return nil, err
	}
	s := shapeOf(steps)
	compiler := glob.Compiler{Separators: []rune{'/'}, Globstar: true}
	if s.glob, err = compiler.Compile(folded); err != nil {
		return nil, fmt.Errorf("is not a valid glob: %w", err)
	}
	return s, nil
}

func shapeOf(steps []step) *shape {
	s := &shape{steps: steps, linear: sync.OnceValue(func() *regexp.Regexp { return toRegexp(steps) })}
	var run []rune
	literalSoFar := true
	for i := 0; i < len(steps); i++ {
		st := steps[i]
		if !st.repeat && len(st.chars) == 2 && st.chars[0] == st.chars[1] {
			run = append(run, st.chars[0])
			continue
		}
		if literalSoFar {
			s.head, literalSoFar = string(run), false
		}
		run = nil
		if !st.repeat {
			continue
		}
		if s.stars++; s.stars == 1 {
			s.before = i
		}
		if st.folders {
			i++
		}
		s.after = len(steps) - i - 1
	}
	if s.tail = string(run); literalSoFar {
		s.head = s.tail
	}
	return s
}

func parseSteps(folded string) ([]step, error) {
	var steps []step
	for i := 0; i < len(folded); {
		rest := folded[i:]
		switch {
		case strings.HasPrefix(rest, "***"):
			return nil, errors.New("has three stars in a row; write * or **")
		case strings.HasPrefix(rest, "**"):
			whole := strings.HasPrefix(rest, "**/") && (i == 0 || folded[i-1] == '/')
			steps = append(steps, step{chars: anyChar(), repeat: true, folders: whole})
			i += 2
		case rest[0] == '*' || rest[0] == '?':
			steps = append(steps, step{chars: notSlash(), repeat: rest[0] == '*'})
			i++
		case rest[0] == '[':
			body, _, closed := strings.Cut(rest[1:], "]")
			if !closed {
				return nil, errors.New("has a [ with no ]; write [[] for the character itself")
			}
			chars, err := parseClass([]rune(body))
			if err != nil {
				return nil, err
			}
			steps = append(steps, step{chars: chars})
			i += len(body) + 2
		default:
			literal := rest[:strings.IndexAny(rest+"*", "*?[")]
			for _, r := range literal {
				steps = append(steps, step{chars: charset{r, r}})
			}
			i += len(literal)
		}
	}
	return steps, nil
}

// parseClass refuses the classes that the glob library reads otherwise than a shell does.
func parseClass(body []rune) (charset, error) {
	var chars charset
	switch {
	case len(body) == 0:
		return nil, errors.New("has an empty []; list the characters, as in [abc]")
	case body[0] == '^' || body[0] == '!':
		return nil, errors.New("has a negated class, which is not supported; list the characters to match, or filter with `when`")
	case len(body) == 3 && body[1] == '-' && body[0] <= body[2]:
		chars = charset{body[0], body[2]}
	case strings.Contains(string(body), "-"):
		return nil, errors.New("has a class that is not one rising range or a plain list; for [a-z0-9] write {[a-z],[0-9]}")
	default:
		for _, r := range body {
			chars = append(chars, r, r)
		}
	}
	if chars.meets(charset{'/', '/'}) {
		return nil, errors.New("has a class that includes /; write ** to cross folders")
	}
	return chars, nil
}

func toRegexp(steps []step) *regexp.Regexp {
	var b strings.Builder
	for i := 0; i < len(steps); i++ {
		st := steps[i]
		if st.folders {
			b.WriteString(`(?s:.*/)?`)
			i++
			continue
		}
		b.WriteByte('[')
		for j := 0; j < len(st.chars); j += 2 {
			fmt.Fprintf(&b, `\x{%x}-\x{%x}`, st.chars[j], st.chars[j+1])
		}
		b.WriteByte(']')
		if st.repeat {
			b.WriteByte('*')
		}
	}
	return regexp.MustCompile("^" + b.String() + "$")
}
