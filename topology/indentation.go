package topology

import (
	"errors"
	"fmt"
	"io"
	"sort"
	"strings"

	"gopkg.in/yaml.v3"
)

// The library names the line where the enclosing block began, which may be the
// top of the file. This file finds the fault by asking it about altered texts.

// syntaxError gives the library's first complaint about these lines, or nil.
func syntaxError(lines []string) error {
	dec := yaml.NewDecoder(strings.NewReader(strings.Join(lines, "\n")))
	for {
		if err := nextDocument(dec, new(yaml.Node)); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// firstBadLine gives the index of the line with which the text first has the fault that the whole has.
func firstBadLine(lines []string, whole error) int {
	return sort.Search(len(lines)-1, func(i int) bool {
		err := syntaxError(lines[:i+1])
		return err != nil && err.Error() == whole.Error()
	})
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isFilled(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line[0] != '#'
}

// misindented looks for one line, at the bad one or shortly before, whose indent
// alone is the fault. A slip often parses, and trips the library only further on.
func misindented(lines []string, bad int) *Finding {
	const nearLines, mostLines, farthest = 6, 10, 8
	// Several cures may parse. The best is an indent that such a line has elsewhere in the file.
	type habit struct {
		indent int
		start  string
	}
	habitOf := func(indent int, line string) habit {
		start, _, _ := strings.Cut(strings.TrimSpace(line), ":")
		return habit{indent, start}
	}
	habits, indents := map[habit]int{}, map[int]int{}
	for _, line := range lines {
		if isFilled(line) {
			habits[habitOf(indentOf(line), line)]++
			indents[indentOf(line)]++
		}
	}
	var best *Finding
	bestScore, tried := 0, 0
	for i := bad; i >= 0 && tried < mostLines; i-- {
		line, has := lines[i], indentOf(lines[i])
		// Further up, only a line that opens a block beside the bad one can be the cause.
		if !isFilled(line) || tried >= nearLines && (has > indentOf(lines[bad])+2 || !strings.HasSuffix(line, ":")) {
			continue
		}
		tried++
		for want := max(0, has-farthest); want <= has+farthest; want++ {
			score := 1000 - 10*tried - max(want-has, has-want)
			if habits[habitOf(want, line)] > 0 {
				score += 100
			}
			if habits[habitOf(has, line)] > 1 {
				score -= 100
			}
			if indents[has] == 1 {
				score += 200
			}
			if want == has || indents[want] == 0 || score <= bestScore {
				continue
			}
			if lines[i] = strings.Repeat(" ", want) + line[has:]; isMended(lines, bad) {
				best, bestScore = &Finding{Line: i + 1, Column: has + 1, Message: fmt.Sprintf(
					"this is not valid YAML: the indentation is %d spaces here, and does not fit the lines around it; try %d", has, want)}, score
			}
			lines[i] = line
		}
	}
	return best
}

// isMended allows for another fault further on.
func isMended(lines []string, bad int) bool {
	const ahead = 20
	return syntaxError(lines) == nil || bad+ahead < len(lines) && syntaxError(lines[:bad+ahead]) == nil
}
