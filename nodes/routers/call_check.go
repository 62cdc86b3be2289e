package routers

import "github.com/myelin/myelin/topology"

// Call lets the project judge the call against its tool before anything runs.
func (c callConfig) Call() (tool string, args topology.Values) { return c.Tool, c.Args }
