// Package basic holds the tools that every agent has: a calculator, a clock and
// the files of its workspace. It knows no agent, no circuit and no network.
package basic

import (
	"time"

	"github.com/myelin/myelin/bridge/tool"
)

// Tools returns the tools, for one workspace folder. It opens nothing.
func Tools(workspace string, now func() time.Time) []tool.Tool {
	return nil
}
