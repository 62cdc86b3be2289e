package topology

import (
	"fmt"
	"strings"

	"github.com/myelin/myelin/internal/base/wording"
)

// Parsing takes memory for each value, a hundred times its text and more, so it is values that are limited.
const (
	maxValues    = 2_000_000
	maxObjects   = 500_000
	maxYAMLMarks = 500_000
)

const tooManyCure = "split the file, or read it as text or in an exec node"

// checkJSONSize refuses JSON that is too deep or has too many values, without parsing it.
func checkJSONSize(text []byte) error {
	values, objects, depth := 0, 0, 0
	for at, c := range wording.Punctuation(text) {
		switch c {
		case ']', '}':
			depth--
		case '{':
			values, depth, objects = values+1, depth+1, objects+1
		case '[':
			values, depth = values+1, depth+1
		case ',':
			values++
		}
		switch {
		case depth > maxDepth:
			return errorAt(text, at, fmt.Sprintf("the JSON is nested more than %d deep, which is the limit; flatten it, or read it as text or in an exec node", maxDepth))
		case values > maxValues:
			return errorAt(text, at, fmt.Sprintf("the JSON has more than %d values, which is the limit; %s", maxValues, tooManyCure))
		case objects > maxObjects:
			return errorAt(text, at, fmt.Sprintf("the JSON has more than %d objects, which is the limit; %s", maxObjects, tooManyCure))
		}
	}
	return nil
}

// checkYAMLSize counts the marks that can begin a value, since only a parse could count the values.
func checkYAMLSize(text string) *Finding {
	if len(text) <= maxSource {
		return nil
	}
	marks := 0
	for at := range len(text) {
		if strings.IndexByte(",:-?[{", text[at]) < 0 {
			continue
		}
		if marks++; marks > maxYAMLMarks {
			line, column := position(text[:at])
			return &Finding{Line: line, Column: column, Message: fmt.Sprintf(
				"the YAML is larger than 1 MB and has more than %d of the marks , : - ? [ and {, which is the limit; save it as JSON, %s", maxYAMLMarks, tooManyCure)}
		}
	}
	return nil
}
