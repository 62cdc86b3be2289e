package provider

import (
	"context"
	"net/http"
	"net/url"
	"strings"
)

// errDropsTools is the refusal that llama.cpp does not give. It leaves tools out
// of a chat template that has no place for them, and the model answers without.
var errDropsTools = statusError{status: http.StatusBadRequest, message: "its chat template does not support tools"}

// dropsTools asks before each native call, since llama.cpp may have been started
// again with another model. A server that lacks its route is asked only once.
func (o *openAI) dropsTools(ctx context.Context, name string) bool {
	root, ok := strings.CutSuffix(o.address.base(), "/v1")
	if !ok || o.official || o.notLlamaCpp.Load() {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	var props struct {
		Can *struct {
			Tools bool `json:"supports_tools"`
			Calls bool `json:"supports_tool_calls"`
		} `json:"chat_template_caps"`
	}
	err := o.send(ctx, root+"/props?model="+url.QueryEscape(name), nil, into(&props))
	if props.Can == nil {
		o.notLlamaCpp.Store(!isDown(err))
		return false
	}
	return !props.Can.Tools || !props.Can.Calls
}
