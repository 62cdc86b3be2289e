package acp

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/myelin/myelin/internal/base/process"
)

// A client is Myelin's side of one turn.
type client struct {
	turn  Turn
	ctx   context.Context
	abort context.CancelCauseFunc

	peer       *process.Peer
	conn       *sdk.Connection
	files      workspace
	transcript transcript
	// asking is held while Permit runs.
	asking sync.Mutex
}

// takeUpdate handles session/update ahead of the SDK, which queues 1,024 of them
// and then hangs up. Here an agent that writes faster than Stream reads just waits.
func (c *client) takeUpdate(message []byte) bool {
	var m struct {
		Method string
		Params json.RawMessage
	}
	if json.Unmarshal(message, &m) != nil || m.Method != sdk.ClientMethodSessionUpdate {
		return false
	}
	var n sdk.SessionNotification
	if err := json.Unmarshal(m.Params, &n); err != nil {
		c.turn.Log.Debug().Err(err).Msg("the outside agent sent an update that is not understood")
	} else if err := c.transcript.add(n.Update, c.turn.Stream); err != nil {
		c.abort(err)
	}
	return true
}

func (c *client) handle(ctx context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	switch {
	case method == sdk.ClientMethodSessionRequestPermission:
		return serve(params, func(r sdk.RequestPermissionRequest) (any, error) {
			return sdk.RequestPermissionResponse{Outcome: c.decide(ctx, r)}, nil
		})
	case c.ctx.Err() != nil:
		return nil, sdk.NewRequestCancelled(nil)
	case method == sdk.ClientMethodFsReadTextFile:
		return serve(params, c.files.read)
	case method == sdk.ClientMethodFsWriteTextFile:
		return serve(params, c.files.write)
	}
	return nil, sdk.NewMethodNotFound(method)
}

func serve[R any](params json.RawMessage, answer func(R) (any, error)) (any, *sdk.RequestError) {
	const invalidParams, notFound = -32602, -32002
	var request R
	if err := json.Unmarshal(params, &request); err != nil {
		return nil, sdk.NewRequestError(invalidParams, err.Error(), nil)
	}
	response, err := answer(request)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, sdk.NewRequestError(notFound, err.Error(), nil)
	case err != nil:
		return nil, sdk.NewRequestError(invalidParams, err.Error(), nil)
	}
	return response, nil
}

// decide never picks an option that lasts, which would let the agent act later
// without asking.
func (c *client) decide(asked context.Context, r sdk.RequestPermissionRequest) sdk.RequestPermissionOutcome {
	request := c.transcript.asked(r.ToolCall)
	c.asking.Lock()
	defer c.asking.Unlock()
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	defer context.AfterFunc(asked, cancel)()

	want := sdk.PermissionOptionKindRejectOnce
	if c.turn.Permit != nil && ctx.Err() == nil {
		if allowed, err := c.turn.Permit(ctx, request); err != nil && asked.Err() == nil {
			c.abort(err)
		} else if allowed && err == nil {
			want = sdk.PermissionOptionKindAllowOnce
		}
	}
	for _, option := range r.Options {
		if option.Kind == want && ctx.Err() == nil {
			return sdk.NewRequestPermissionOutcomeSelected(option.OptionId)
		}
	}
	return sdk.NewRequestPermissionOutcomeCancelled()
}
