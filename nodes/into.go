package nodes

import (
	"fmt"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/topology"
)

// ObjectIn parses a file to which a node is to add fields.
func ObjectIn(f topology.File) (map[string]any, error) {
	doc, err := f.Doc()
	if err != nil {
		return nil, err
	}
	object, ok := doc.(map[string]any)
	if !ok {
		return nil, circuit.Permanent(fmt.Errorf(`%s is not an object, so no field can be added to it; give it a shape like {"name": "value"}`, f.Path))
	}
	return object, nil
}
