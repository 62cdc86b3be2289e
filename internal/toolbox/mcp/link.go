package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/myelin/myelin/internal/process"
)

// A link is one connection to a server.
type link struct {
	session *sdk.ClientSession
	// One of these is set.
	peer *process.Peer
	web  *web
	// stale says that the tools must be listed, and broken that the link is spent.
	stale, broken atomic.Bool
}

func (s *Server) connect(ctx context.Context) (*link, error) {
	l := new(link)
	l.stale.Store(true)
	transport, err := s.open(l)
	if err != nil {
		return nil, err
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "myelin", Version: "1"}, &sdk.ClientOptions{
		Capabilities:           &sdk.ClientCapabilities{}, // the default offers roots, which would override a server's own folders
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { l.stale.Store(true) },
	})
	if l.session, err = client.Connect(ctx, transport, nil); err != nil {
		defer l.close()
		return nil, l.explain(ctx, err)
	}
	s.options.Log.Debug().Msg("connected to the MCP server")
	go func() {
		_ = l.session.Wait() // whoever was cut off says why
		l.broken.Store(true)
	}()
	return l, nil
}

func (s *Server) open(l *link) (_ sdk.Transport, err error) {
	c := s.config
	switch kind := strings.ToLower(c.Type); {
	case (c.Command == "") == (c.URL == ""):
		return nil, errors.New("it must have either a command or a url")
	case c.Command != "" && (kind == "" || kind == "stdio"):
		l.peer, err = process.Start(process.Launch{
			Args: append([]string{c.Command}, c.Args...), Dir: s.options.Dir, Environ: environment(s.options.Environ, c.Env),
		})
		return &sdk.IOTransport{Reader: l.peer, Writer: l.peer}, err
	case c.URL != "" && (kind == "" || strings.HasSuffix(kind, "http")): // also streamable-http and streamableHttp
		if l.web, err = newWeb(c.URL, c.Headers); err != nil {
			return nil, err
		}
		return l.web.transport(), nil
	}
	return nil, fmt.Errorf("its type is %q; use stdio with a command, or http with the url of a streamable HTTP server", c.Type)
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
