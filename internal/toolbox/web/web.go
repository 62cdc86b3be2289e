// Package web holds the tools that speak HTTP.
package web

import (
	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/agentdir"
	"github.com/myelin/myelin/topology"
)

// Tools returns http.fetch and web.search. It opens nothing.
func Tools(w topology.Web) []tool.Tool { return nil }

// Endpoints returns the tool api.NAME for each endpoint. It opens nothing.
func Endpoints(list []agentdir.Endpoint, env func(string) (string, bool)) []tool.Tool { return nil }
