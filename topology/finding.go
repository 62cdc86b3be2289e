package topology

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const fileName = "topology.yaml"

// A Finding is one error or warning. Line and Column count from 1, and are 0
// when the file could not be read.
type Finding struct {
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Warning bool   `json:"warning"`
	Message string `json:"message"`
}

// String has the form that editors and CI logs link to the place.
func (f Finding) String() string {
	level := "error"
	if f.Warning {
		level = "warning"
	}
	if f.Line == 0 {
		return fmt.Sprintf("%s: %s: %s", fileName, level, f.Message)
	}
	return fmt.Sprintf("%s:%d:%d: %s: %s", fileName, f.Line, f.Column, level, f.Message)
}

// Findings are sorted by position.
type Findings []Finding

// Err returns all the errors, one a line, or nil when there are only warnings.
func (fs Findings) Err() error {
	var errs []error
	for _, f := range fs {
		if !f.Warning {
			errs = append(errs, errors.New(f.String()))
		}
	}
	return errors.Join(errs...)
}

// sorted also drops repeats, which an anchor gives once for each use.
func (fs Findings) sorted() Findings {
	slices.SortFunc(fs, func(a, b Finding) int {
		return cmp.Or(a.Line-b.Line, a.Column-b.Column, strings.Compare(a.Message, b.Message))
	})
	return slices.Compact(fs)
}

// Nearest returns the known name that word is most likely a slip for, or ""
// when nothing is near.
func Nearest(word string, known []string) string {
	word = Fold(word)
	length := utf8.RuneCountInString(word)
	best, bound := "", length/3+2
	for _, name := range known {
		folded := Fold(name)
		other := utf8.RuneCountInString(folded)
		if length > 2*other+2 {
			continue
		}
		distance := levenshtein.ComputeDistance(word, folded)
		if distance == 2 && sameLetters(word, folded) {
			distance = 1 // two letters swapped are one slip
		}
		if length >= 4 && strings.HasPrefix(folded, word) {
			distance = min(distance, 2) // "interval" for "interval_sec"
		}
		if distance < bound && distance < max(length, other) {
			best, bound = name, distance
		}
	}
	return best
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b))))
}

// suggest ends a message about an unknown name.
func suggest(word string, known []string) string {
	if near := Nearest(word, known); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	}
	if len(known) == 0 {
		return "there are none to choose from"
	}
	return "choose from " + strings.Join(known, ", ")
}
