package gateway

import "context"

// A slot lets one call at a time reach a server. Ollama would queue the others
// itself, but there a wait looks like work and uses up a node's timeout.
type slot chan struct{}

func newSlot() slot { return make(slot, 1) }

// acquire waits for the slot. A wait that was announced through queued is
// always ended, even if ctx cuts it short.
func (s slot) acquire(ctx context.Context, reason string, queued func(string) func()) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case s <- struct{}{}:
		return nil
	default:
	}
	if queued != nil {
		if done := queued(reason); done != nil {
			defer done()
		}
	}
	select {
	case s <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s slot) release() { <-s }
