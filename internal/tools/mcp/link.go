package mcp

import (
	"cmp"
	"context"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/myelin/myelin/internal/base/process"
)

// A link is one connection to a server.
type link struct {
	session *sdk.ClientSession
	// One of these is set.
	peer *process.Peer
	web  *web

	schemas schemas
	// stale says that the tools must be listed, and broken that the link is spent.
	stale, broken atomic.Bool
	// old says that the server's version is from before [lastHandshake].
	old atomic.Bool
}

// call also reports whether the server may have acted on the request.
func (l *link) call(ctx context.Context, params *sdk.CallToolParams) (_ *sdk.CallToolResult, reached bool, _ error) {
	var taken atomic.Bool
	result, err := l.session.CallTool(context.WithValue(ctx, takenKey{}, &taken), params)
	return result, l.peer != nil || taken.Load(), err
}

// explain gives up the link, and says all that is known of why it failed.
func (l *link) explain(ctx context.Context, err error) error {
	l.broken.Store(true)
	if err = cmp.Or(context.Cause(ctx), err); l.peer != nil {
		return l.peer.Explain(err)
	}
	return err
}

func (l *link) close() {
	if l.peer != nil {
		l.peer.Close() // first, since the session would wait for a program that does not read
	} else {
		defer l.web.CloseIdleConnections()
	}
	if l.session != nil {
		_ = l.session.Close() // the server may be gone
	}
}
