package provider

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
)

func (s *server) Embed(ctx context.Context, texts []string) ([][]float32, int64, error) {
	vectors, tokens, err := s.embed(ctx, texts)
	if err != nil {
		return nil, tokens, s.finish(ctx, err)
	}
	return vectors, tokens, nil
}

// embed halves a batch that is refused, since servers' limits run from 10 texts
// to thousands, or are in tokens, and none tells its own beforehand.
func (s *server) embed(ctx context.Context, texts []string) (vectors [][]float32, tokens int64, err error) {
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
	var longest size
	for _, text := range texts {
		if one := sizeOf(text); one.tokens > longest.tokens {
			longest = one
		}
	}
	if s.provider != Ollama && p.context > 0 && longest.words > int64(p.context) {
		return nil, 0, tooLong(p, longest.tokens)
	}

	limit := int(s.batchLimit.Load())
	for len(vectors) < len(texts) {
		batch := texts[len(vectors):]
		if limit > 0 {
			batch = batch[:min(limit, len(batch))]
		}
		more, counted, err := s.protocol.embed(ctx, p, batch)
		switch status := statusOf(err); {
		case err == nil:
		case lacksEmbeddings(err):
			return nil, tokens, refused("%s at %s gives no embeddings (%v); name an embedding model under `models`", p.name, s.address, withoutURL(err))
		case len(batch) > 1 && !isTooLong(err) && (isInvalid(status) || status == http.StatusRequestEntityTooLarge):
			limit = len(batch) / 2
			continue
		default:
			err = s.protocol.explain(err, p, longest.tokens)
			if open, unsure := errors.AsType[*unexplained](err); unsure {
				_, spent, controlErr := s.protocol.embed(ctx, p, []string{controlText})
				return nil, tokens + spent, s.blame(open, p, controlErr)
			}
			return nil, tokens, err
		}
		spent, err := s.checkVectors(p, batch, more, counted)
		if tokens += spent; err != nil {
			return nil, tokens, err
		}
		vectors = append(vectors, more...)
	}
	// Only now is it known that the size was at fault, and not one of the texts.
	s.batchLimit.Store(int64(limit))
	return vectors, tokens, nil
}

// checkVectors estimates the tokens if the server counted none.
func (s *server) checkVectors(p profile, texts []string, vectors [][]float32, tokens int64) (int64, error) {
	var all size
	for _, text := range texts {
		all.add(text)
	}
	if s.mayCut() && all.exceeds(tokens, smallestEmbedContext) {
		return tokens, s.wasCut(p, all, tokens)
	}
	if tokens <= 0 {
		tokens = max(all.tokens, 1)
	}
	if len(vectors) != len(texts) || slices.ContainsFunc(vectors, func(v []float32) bool { return len(v) == 0 }) {
		return tokens, fmt.Errorf("%s did not give a vector for each of %d texts; leave out empty texts, or see the log of the server at %s", p.name, len(texts), s.address)
	}
	return tokens, nil
}
