package provider

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/myelin/myelin/nodes/model"
)

// A protocol is what differs between providers.
type protocol interface {
	profile(ctx context.Context) (profile, error)
	// identify adds the digest of the weights, where the server has one.
	identify(ctx context.Context) (p profile, digest string, err error)
	// forget drops what is known of the server's models.
	forget()
	// chat and embed return the client's error as it is, for explain to sort by
	// what the caller should do. Tokens is the estimated size of the input.
	chat(ctx context.Context, c *call, r *reply) error
	embed(ctx context.Context, p profile, texts []string) ([][]float32, int64, error)
	explain(err error, p profile, tokens int64) error
}

// A profile is what every call to a model shares.
type profile struct {
	name string
	// context is 0 when it is not known.
	context int
	// atLimit is set when the model has no more context to give.
	atLimit         bool
	canSkipThinking bool
	// shown is set when the server described the model.
	shown bool
	// These are set only where the server said so.
	noChat, noTools, noImages bool
}

// server does what is the same for every provider.
type server struct {
	settings
	protocol protocol
	// learned holds the quirks that the server has shown.
	learned atomic.Uint32
}

func (s *server) Address() string { return s.address.server() }

func (s *server) Describe(ctx context.Context) (Info, error) {
	p, digest, err := s.protocol.identify(ctx)
	if err != nil {
		return Info{}, s.finish(ctx, err)
	}
	info := Info{Name: p.name, MaxOutput: s.outputLimit(p)}
	// New has shown that they marshal. They are hashed because one may be private.
	options, _ := json.Marshal(s.options)
	info.Identity = fmt.Sprintf("%s %s digest=%s context=%d output=%d options=%x",
		s.provider, p.name, digest, p.context, info.MaxOutput, sha256.Sum256(options))
	if p.noChat {
		info.CannotChat = cannotChat(p.name)
	}
	return info, nil
}

func (s *server) Chat(ctx context.Context, req model.Request, maxOutput int64) (model.Answer, error) {
	answer, err := s.chat(ctx, req, maxOutput)
	return answer, s.finish(ctx, err)
}

func (s *server) chat(ctx context.Context, req model.Request, maxOutput int64) (model.Answer, error) {
	p, err := s.protocol.profile(ctx)
	switch {
	case err != nil:
		return model.Answer{}, err
	case p.noChat:
		return model.Answer{}, cannotChat(p.name)
	case p.noImages && hasImages(req.Messages):
		return model.Answer{}, cannotSee(p.name)
	}
	if limit := s.outputLimit(p); maxOutput <= 0 || maxOutput > limit {
		maxOutput = limit
	}
	// A form that is refused costs nothing, and each turn gives one up, so this ends.
	for known := quirks(s.learned.Load()); ; {
		c, err := s.prepare(req, p, known, maxOutput)
		if err != nil {
			return model.Answer{}, err
		}
		if s.provider != Ollama && p.context > 0 && c.size().words > int64(p.context) {
			return model.Answer{}, tooLong(p, c.size().tokens)
		}
		r := &reply{stream: newStream(req)}
		if c.toolsInSchema {
			r.stream.holdAll()
		}
		err = s.protocol.chat(ctx, c, r)
		if err == nil {
			return s.answer(req, c, r)
		}
		if found, lasting := s.quirkOf(err, c); found&^known != 0 && r.pieces == 0 {
			known |= found
			if lasting {
				s.learned.Or(uint32(found))
			}
			continue
		}
		if hasImages(req.Messages) && rejectsImages(err) {
			return r.spent(c), cannotSee(p.name)
		}
		return r.spent(c), s.protocol.explain(err, p, c.size().tokens)
	}
}

func (s *server) Embed(ctx context.Context, texts []string) ([][]float32, int64, error) {
	vectors, tokens, err := s.embed(ctx, texts)
	return vectors, tokens, s.finish(ctx, err)
}

func (s *server) embed(ctx context.Context, texts []string) ([][]float32, int64, error) {
	if s.provider == Anthropic {
		return nil, 0, refused("Anthropic has no embeddings; use a model whose provider is %s or %s", Ollama, OpenAI)
	}
	if len(texts) == 0 {
		return nil, 0, nil
	}
	p, err := s.protocol.profile(ctx)
	if err != nil {
		return nil, 0, err
	}
	var all, longest size
	for _, text := range texts {
		all.add(text)
		if one := sizeOf(text); one.tokens > longest.tokens {
			longest = one
		}
	}
	if s.provider != Ollama && p.context > 0 && longest.words > int64(p.context) {
		return nil, 0, tooLong(p, longest.tokens)
	}
	vectors, tokens, err := s.protocol.embed(ctx, p, texts)
	switch {
	case err != nil && lacksEmbeddings(err):
		return nil, 0, refused("%s at %s gives no embeddings (%v); name an embedding model under `models`", p.name, s.address, withoutURL(err))
	case err != nil:
		return nil, 0, s.protocol.explain(err, p, longest.tokens)
	case s.mayCut() && all.exceeds(tokens, smallestEmbedContext):
		return nil, tokens, s.wasCut(p, all, tokens)
	case tokens <= 0:
		tokens = max(all.tokens, 1)
	}
	if len(vectors) != len(texts) || slices.ContainsFunc(vectors, func(v []float32) bool { return len(v) == 0 }) {
		return nil, tokens, fmt.Errorf("%s did not give a vector for each of %d texts; leave out empty texts, or see the log of the server at %s", p.name, len(texts), s.address)
	}
	return vectors, tokens, nil
}

func (s *server) Pull(ctx context.Context, progress func(status string, done, total int64)) error {
	o, ok := s.protocol.(*ollama)
	if !ok {
		return refused("only Ollama pulls models; check that the server at %s has this one", s.address)
	}
	return s.finish(ctx, o.pull(ctx, progress))
}

// finish is the way out for every error. It keeps a caller's own cancellation
// from passing for a server that is down.
func (s *server) finish(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if unavailable, ok := errors.AsType[*model.Unavailable](err); ok && unavailable.NeedsPerson {
		// The cure may change which models there are.
		s.protocol.forget()
		s.learned.Store(0)
	}
	return s.secrets().clean(err)
}
