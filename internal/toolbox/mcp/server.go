// Package mcp offers the tools of a Model Context Protocol server as Myelin's own.
package mcp

import (
	"context"

	"github.com/rs/zerolog"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/topology"
)

// Options say where a server that is a program runs.
type Options struct {
	Dir     string
	Environ []string
	Log     zerolog.Logger
}

// A Server is one MCP server.
type Server struct{}

// New starts nothing.
func New(string, topology.MCPServer, Options) *Server { return &Server{} }

// Tools returns the server's tools.
func (*Server) Tools(context.Context) (tool.Set, error) {
	return nil, &tool.Pending{Down: true, Reason: "the MCP client is not written yet"}
}

// Close ends the server.
func (*Server) Close() {}
