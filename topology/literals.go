package topology

import (
	"fmt"
	"regexp"
	"slices"
)

// checkCall finds, before it runs, a call of one of Myelin's functions that could
// only fail. An argument is nil unless it is a text that is written out.
func checkCall(name string, args []*string) (err error) {
	if f, ok := sharedFunctions()[name]; ok && len(args) != f.takes {
		return fmt.Errorf("%s takes %s", name, f.help)
	} else if len(args) != 1 && (name == "json" || slices.Contains(readers, name)) {
		return fmt.Errorf("%s takes one value", name)
	}
	switch {
	case name == "findAll" && args[1] != nil:
		_, err = regexp.Compile(*args[1])
	case name == "files" && args[0] != nil:
		_, err = ParsePattern(*args[0])
	case (name == "read" || name == "cite") && args[0] != nil:
		err = CheckPath(dropDotSlash(*args[0]))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
