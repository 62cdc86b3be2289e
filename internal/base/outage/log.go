package outage

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"
)

const (
	// An outage stands while some part, trying again, has met it within lately.
	lately = 5 * time.Second
	// One that comes back within episode is the same, as on a disk that is nearly full.
	episode = 5 * time.Minute
)

// A memory holds when each cause was last met. It travels in the logger, which
// every part of a running project already has.
type memory struct {
	mu   sync.Mutex
	last map[Cause]time.Time
}

type memoryKey struct{}

func memoryOf(log zerolog.Logger) *memory {
	m, _ := log.Error().GetCtx().Value(memoryKey{}).(*memory)
	return m
}

// Remembering returns a logger that, with all that are made from it, has each outage reported once.
func Remembering(log zerolog.Logger) zerolog.Logger {
	if memoryOf(log) != nil {
		return log
	}
	return log.With().Ctx(context.WithValue(context.Background(), memoryKey{}, &memory{last: map[Cause]time.Time{}})).Logger()
}

// Report logs err if it is an outage that is news. It returns false for any other
// error, which is for the caller to log.
func Report(log zerolog.Logger, err error) bool {
	cause := Of(err)
	if cause == "" || !memoryOf(log).news(cause) {
		return cause != ""
	}
	switch cause {
	case Watches:
		log.Warn().Err(err).Msg(string(cause))
	case Damaged:
		log.Error().Err(err).Msg(string(cause))
	default:
		log.Error().Err(err).Msg(string(cause) + ", and the work that waits goes on by itself")
	}
	return true
}

func (m *memory) news(cause Cause) bool {
	if m == nil {
		return true
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	last, met := m.last[cause]
	m.last[cause] = time.Now()
	return !met || time.Since(last) > episode
}

// Standing returns the causes of the outages that have not ended.
func Standing(log zerolog.Logger) (causes []string) {
	m := memoryOf(log)
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for cause, last := range m.last {
		if time.Since(last) < lately {
			causes = append(causes, string(cause))
		}
	}
	slices.Sort(causes)
	return causes
}
