package cluster

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// sweepEvery is far longer than an upload and the message that names it may take.
const sweepEvery = time.Hour

// A sweeper clears the queued bucket of what no message names: the parts of an upload
// that was broken off, an object whose message was never stored, and the servers' notes of deletions.
type sweeper struct {
	link *Link
	// noted is the bucket as it was at the last sweep.
	noted *jetstream.StreamInfo
}

func (s *sweeper) run(ctx context.Context) {
	ticker := time.NewTicker(sweepEvery)
	defer ticker.Stop()
	for {
		if err := s.sweep(ctx); err != nil && ctx.Err() == nil {
			s.link.log.Debug().Err(err).Msg("cannot clear the servers of left-over objects; it is tried again later")
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// sweep goes by no clock of the servers'. What was in the bucket at the last sweep has had
// its message by now, if it is to get one, and so is done with once no message waits.
func (s *sweeper) sweep(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 4*apiTimeout)
	defer cancel()
	objects, err := s.link.js.Stream(ctx, "OBJ_"+s.link.bucket(queued))
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	was, now := s.noted, objects.CachedInfo()
	if s.noted = now; was == nil || !was.Created.Equal(now.Created) || was.State.Msgs == 0 {
		return nil
	}
	events, err := s.link.js.Stream(ctx, s.link.eventQueue().name())
	if err != nil || events.CachedInfo().State.Msgs > 0 {
		return err
	}
	return objects.Purge(ctx, jetstream.WithPurgeSequence(was.State.LastSeq+1))
}
