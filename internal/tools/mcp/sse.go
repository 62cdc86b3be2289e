package mcp

import (
	"context"
	"errors"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// An sseTransport keeps its stream open after the context of Connect has ended,
// as the SDK's other transports do.
type sseTransport struct{ sdk.Transport }

func (t sseTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	stream, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, cancel)()
	connection, err := t.Transport.Connect(stream)
	if err != nil {
		cancel()
		return nil, err
	}
	return sseConnection{connection, cancel}, nil
}

type sseConnection struct {
	sdk.Connection
	cancel context.CancelFunc
}

// Read passes over events that hold no message, such as a keep-alive, which the SDK
// would end the session for.
func (c sseConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		if message, err := c.Connection.Read(ctx); err == nil || errors.Is(err, io.EOF) || ctx.Err() != nil {
			return message, err
		}
	}
}

func (c sseConnection) Close() error {
	defer c.cancel()
	return c.Connection.Close()
}
