package gateway

import (
	"context"
	"errors"
	"time"

	"github.com/myelin/myelin/internal/llm/provider"
	"github.com/myelin/myelin/nodes/model"
)

// Identity implements [model.Identifier]. It is that of the first server that
// answers, and never a fallback's. It takes no slot, so that an answer that can
// be reused does not wait behind those that cannot.
func (p *pool) Identity(ctx context.Context) (string, error) {
	for _, m := range p.members {
		info, err := p.describe(ctx, m)
		if _, down := errors.AsType[*model.Unavailable](err); !down {
			return p.identify(info), err
		}
	}
	if last := p.identity.Load(); last != nil { // a server that is down has not changed its weights
		return *last, nil
	}
	return "", p.lastOutage()
}

// identify adds where a model lives if its server gives no digest, since two
// servers may hold different weights under one name.
func (p *pool) identify(info provider.Info) string {
	identity := info.Identity
	if !p.IsOllama() {
		for _, m := range p.members {
			identity += " " + m.Address()
		}
	}
	if info.Identity != "" {
		p.identity.Store(&identity)
	}
	return identity
}

// describe ends no backoff, since a server that describes a model may still be
// too busy to run it.
func (p *pool) describe(ctx context.Context, m *member) (provider.Info, error) {
	select {
	case m.describing <- struct{}{}:
		defer func() { <-m.describing }()
	case <-ctx.Done():
		return provider.Info{}, ctx.Err()
	}
	p.queue.mu.Lock()
	ready := m.ready(time.Now())
	p.queue.mu.Unlock()
	if !ready {
		return provider.Info{}, p.lastOutage()
	}
	info, err := m.Describe(ctx)
	return info, p.noteFailure(ctx, m, err)
}
