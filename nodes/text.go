package nodes

import (
	"fmt"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/topology"
)

// TextOf returns a file's text for a model or a memory. If it has none, no other attempt will do better.
func TextOf(f topology.File) (string, error) {
	text, err := f.ReadText()
	if err != nil {
		return "", circuit.Permanent(fmt.Errorf("%s: %w", f.Path, err))
	}
	return text, nil
}
