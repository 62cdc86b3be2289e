package mcp

import (
	"bytes"
	"encoding/json"
	"sync"
)

// schemas holds tools' schemas as the server wrote them. The SDK gives only maps,
// and a model writes arguments in the order of the properties.
type schemas struct {
	mu     sync.Mutex
	byTool map[string]string
}

// note keeps the schemas in a message, if it is a list of tools.
func (s *schemas) note(message []byte) {
	var list struct {
		Result struct {
			Tools []struct {
				Name        string
				InputSchema json.RawMessage
			}
		}
	}
	if !bytes.Contains(message, []byte(`"inputSchema"`)) || json.Unmarshal(message, &list) != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byTool == nil {
		s.byTool = map[string]string{}
	}
	for _, t := range list.Result.Tools {
		if len(s.byTool) <= maxTools {
			s.byTool[t.Name] = string(t.InputSchema)
		}
	}
}

func (s *schemas) of(tool string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byTool[tool]
}

func (s *schemas) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.byTool = nil
}
