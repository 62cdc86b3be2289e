package topology

import (
	"fmt"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/myelin/myelin/internal/base/redact"
)

var variable = regexp.MustCompile(`\$\{([A-Za-z_][A-Za-z0-9_]*)(:-[^}]*)?\}`)

// expand returns a copy of n with ${VAR} filled in its values. It comes after
// parsing, so a variable cannot change the file's structure, and it copies, so
// an anchor that a node shares is not expanded there.
func (d *decoder) expand(n *yaml.Node) *yaml.Node {
	n = resolve(n)
	out := *n
	out.Content = make([]*yaml.Node, len(n.Content))
	for i, child := range n.Content {
		if out.Content[i] = child; n.Kind != yaml.MappingNode || i%2 == 1 {
			out.Content[i] = d.expand(child)
		}
	}
	if n.Kind != yaml.ScalarNode || !strings.Contains(n.Value, "${") {
		return &out
	}
	before := d.errors
	if strings.Contains(variable.ReplaceAllString(n.Value, ""), "${") {
		d.fail(n, "this is not a variable; write ${NAME} or ${NAME:-default}")
	}
	out.Value = variable.ReplaceAllStringFunc(n.Value, func(reference string) string {
		m := variable.FindStringSubmatch(reference)
		value, set := "", false
		if d.catalog.Env != nil {
			value, set = d.catalog.Env(m[1])
		}
		if value == "" && m[2] != "" {
			return strings.TrimPrefix(m[2], ":-")
		}
		if !set {
			d.fail(n, "%s is not set; set it in the environment or in .env, or write ${%s:-default}", m[1], m[1])
		}
		return value
	})
	switch d.expanded[&out] = true; {
	case d.errors > before:
		out.Tag = "!!null"
	case n.Style == 0 && isJSONNumber(out.Value):
		out.Tag = "!!float"
	case n.Style == 0 && (out.Value == "true" || out.Value == "false"):
		out.Tag = "!!bool"
	}
	return &out
}

// mayBeSecret leaves out a short value and a file's path, which a message needs.
var mayBeSecret = regexp.MustCompile(`^[^/~.\\][^:]\S{10}`)

// withoutValue keeps what a variable held out of a message about n, which may
// quote it whole or its first 40 characters. Such messages reach the log.
func (d *decoder) withoutValue(n *yaml.Node, message string) string {
	if !d.expanded[n] || !mayBeSecret.MatchString(n.Value) {
		return message
	}
	return redact.New("${...}", n.Value, fmt.Sprintf("%.40s", n.Value)).Hide(message)
}
