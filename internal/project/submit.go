package project

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"github.com/myelin/myelin/bridge"
	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/topology"
)

// followPause is the time between two looks at what another process is doing.
const followPause = 15 * time.Millisecond

// Send returns once an event is durable. It waits in the spool for a circuit
// that is not running. If the circuit has had it before, earlier is its file.
func (p *Project) Send(event bridge.Event) (earlier string, err error) {
	limit := topology.DefaultLimits().MaxFile
	if t, _ := p.Load(); t != nil { // a broken topology is no reason to turn an event away
		limit = t.Limits.MaxFile
	}
	if size := int64(len(event.Payload)); size > limit {
		return "", fmt.Errorf("the payload has %d bytes, and the limit is %d; send less, or raise limits.max_file in %s", size, limit, TopologyFile)
	}
	if r, err := p.Reader(); err == nil { // nor is a journal that cannot be read
		progress, _ := r.Progress(event.Identity())
		earlier = progress.Path
		_ = r.Close()
	}
	spool, err := p.spool()
	if err != nil {
		return "", err
	}
	return earlier, spool.Emit(event)
}

// Follow calls seen with the progress of an event until its work has ended or
// has to wait. It reports false if no circuit runs to do that work.
func (p *Project) Follow(ctx context.Context, event bridge.Event, seen func(circuit.Progress)) (running bool, err error) {
	// A circuit that was started a moment before has not taken its lock yet.
	lastAlive, reader := time.Now(), new(circuit.Reader)
	defer func() { _ = reader.Close() }()
	for {
		progress, err := reader.Progress(event.Identity())
		if err != nil {
			return false, err
		}
		if seen(progress); progress.Taken && !progress.Busy {
			return true, nil
		}
		if p.Running() {
			lastAlive = time.Now()
		} else if time.Since(lastAlive) > lockPatience {
			return false, nil
		}
		if err := pause(ctx); err != nil {
			return false, err
		}
		if !progress.Taken { // the journal may not have been there
			_ = reader.Close()
			if reader, err = p.Reader(); err != nil {
				return false, err
			}
		}
	}
}

// Order has an order carried out, and returns when it has been: by the running
// circuit, or else by this process.
func (p *Project) Order(ctx context.Context, order circuit.Order, log zerolog.Logger) error {
	spool, err := p.spool()
	if err != nil {
		return err
	}
	order.ID = bridge.NewID()
	if err := spool.Order(order); err != nil {
		return err
	}
	for !spool.Empty() {
		if !p.Running() {
			if err := p.drainAlone(ctx, spool, log); !errors.Is(err, errLocked) {
				return err
			}
		}
		if done, err := p.carriedOut(order); done || err != nil {
			return err
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (p *Project) carriedOut(order circuit.Order) (bool, error) {
	r, err := p.Reader()
	if err != nil {
		return false, err
	}
	defer r.Close()
	return r.Carried(order)
}

// drainAlone empties the spool into the journal, and runs no node.
func (p *Project) drainAlone(ctx context.Context, spool *bridge.Spool, log zerolog.Logger) error {
	t, err := p.Topology()
	if err != nil {
		return fmt.Errorf("%w\nthe order is kept, and is carried out at the next start", err)
	}
	unlock, err := p.lock(coreLock, holder{Mode: "a single command"})
	if err != nil {
		return err
	}
	defer unlock()
	c, err := p.openCircuit(t, nil, Options{Log: log})
	if err != nil {
		return err
	}
	return errors.Join(bridge.New(spool, c, log).Drain(ctx), c.Close())
}

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(followPause):
		return nil
	}
}
