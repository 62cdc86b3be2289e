// Package webhook is the app that speaks HTTP: it turns requests to its routes
// into events, and posts JSON to its targets. It reads no meaning into a body
// beyond what its delivery needs, and knows no address but those in its config.
package webhook

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/netutil"

	"github.com/myelin/myelin/apps"
	"github.com/myelin/myelin/bridge/tool"
)

const name = "webhook"

// Together with max_body, these bound the memory that strangers can occupy.
const (
	maxConnections = 128
	maxHeaderBytes = 32 << 10
	headerTimeout  = 5 * time.Second
)

// Type is the webhook app.
var Type = apps.Type[config]{
	Name:      name,
	Help:      "Turns HTTP requests with a secret or a signature into events, and posts JSON to named URLs.",
	Untrusted: true,
	New: func(c config, env apps.Env) (apps.App, error) {
		if err := c.check(); err != nil {
			return nil, err
		}
		return &app{config: c, env: env, outages: map[string]outage{}}, nil
	},
}

type app struct {
	config
	env apps.Env
	// server is nil while nothing listens. Else served will say why it ended.
	server  *http.Server
	served  chan error
	outages map[string]outage
}

func (a *app) Start(ctx context.Context) error {
	if len(a.Routes) == 0 {
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", a.Listen)
	if err != nil {
		return fmt.Errorf("cannot take webhooks: %w; stop what has that port, or change apps.webhook.listen", err)
	}
	server, served := &http.Server{
		Handler:           newReceiver(a.config, a.env),
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: min(headerTimeout, a.Timeout),
		ReadTimeout:       a.Timeout,
		WriteTimeout:      2 * a.Timeout, // it runs while the body is read
		IdleTimeout:       headerTimeout,
		ErrorLog:          log.New(a.env.Log, "", 0),
	}, make(chan error, 1)
	go func() { served <- server.Serve(netutil.LimitListener(listener, maxConnections)) }()
	a.server, a.served = server, served
	a.env.Log.Info().Stringer("address", listener.Addr()).Msg("listening for webhooks")
	return nil
}

// Tick listens again if the listener has broken.
func (a *app) Tick(ctx context.Context) error {
	if a.server == nil {
		return a.Start(ctx)
	}
	select {
	case err := <-a.served:
		err = errors.Join(err, a.server.Close())
		a.server = nil
		return fmt.Errorf("stopped listening for webhooks: %w", err)
	default:
		return nil
	}
}

// Stop returns with the port free, for the app that a reload puts in its place.
func (a *app) Stop(ctx context.Context) error {
	if a.server == nil {
		return nil
	}
	if a.server.Shutdown(ctx) != nil {
		_ = a.server.Close() // whoever is cut off has had no answer
	}
	<-a.served
	return nil
}

func (a *app) Commands() []tool.Tool {
	return []tool.Tool{tool.New(name+".post", "Posts JSON to a named target. "+a.listTargets(), a.post)}
}
