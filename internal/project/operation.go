package project

import (
	"context"
	"errors"
	"fmt"

	"github.com/rs/zerolog"

	"github.com/myelin/myelin/bridge"
	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/topology"
)

// Operate has an operation carried out, by the running circuit or else by this process.
// It returns how many inputs or files that concerned.
func (p *Project) Operate(ctx context.Context, op circuit.Operation, log zerolog.Logger) (int64, error) {
	if p.Remote() {
		return 0, errRemote
	}
	if err := p.checkOperation(op); err != nil {
		return 0, err
	}
	spool, err := p.spool()
	if err != nil {
		return 0, err
	}
	op.ID = bridge.NewID()
	if err := spool.Submit(op); err != nil {
		return 0, err
	}
	for {
		if !p.Running() {
			if err := p.drainAlone(ctx, spool, log); err != nil && !errors.Is(err, errLocked) {
				return 0, err
			}
		}
		taken := spool.Empty()
		if n, done, err := p.applied(op); done || err != nil {
			return n, err
		}
		if taken {
			return 0, errors.New("the circuit could not carry that out; data/kernel/errors/kernel/ says why")
		}
		if err := pause(ctx); err != nil {
			return 0, err
		}
	}
}

// checkOperation gives the circuit's refusal beforehand, since none comes back through the spool.
func (p *Project) checkOperation(op circuit.Operation) error {
	t, _ := p.Load()
	if t == nil { // the circuit judges by the topology that it runs
		return nil
	}
	r, err := p.Reader()
	if err != nil {
		return err
	}
	defer r.Close()
	return r.CheckOperation(t, op)
}

func (p *Project) applied(op circuit.Operation) (n int64, done bool, err error) {
	r, err := p.Reader()
	if err != nil {
		return 0, false, err
	}
	defer r.Close()
	return r.Applied(op)
}

// drainAlone empties the spool into the journal, and runs no node.
func (p *Project) drainAlone(ctx context.Context, spool *bridge.Spool, log zerolog.Logger) error {
	t, err := p.Topology()
	if err != nil {
		return fmt.Errorf("%w\nthe request is kept, and is carried out at the next start", err)
	}
	unlock, err := p.lock(coreLock, holder{Mode: "a single command"})
	if err != nil {
		return err
	}
	defer unlock()
	running := func() *topology.Topology { return t }
	c, err := p.openCircuit(running, nil, Options{Log: log})
	if err != nil {
		return err
	}
	return errors.Join(bridge.New(spool, routed{c, running}, log).Drain(ctx), c.Close())
}
