package harness

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/topology"
)

// lastAttempts bounds the time that passes after a case's last step.
const lastAttempts = time.Hour

// advance moves the clock from timer to timer, with all work done at each.
func (r *run) advance(ctx context.Context, d time.Duration) error {
	for end := r.clock.Now().Add(d); r.clock.Now().Before(end); {
		if err := r.stride(ctx, end); err != nil {
			return err
		}
	}
	return nil
}

// finishAttempts lets an input that has failed once come to its end, so that a
// case cannot pass by stopping in a backoff.
func (r *run) finishAttempts(ctx context.Context) error {
	for end := r.clock.Now().Add(lastAttempts); r.clock.Now().Before(end); {
		status, err := r.session.Circuit.Status()
		if err != nil || !slices.ContainsFunc(status.Nodes, func(n circuit.NodeStatus) bool { return n.State == circuit.Error }) {
			return err
		}
		if err := r.stride(ctx, end); err != nil {
			return err
		}
	}
	return nil
}

// stride moves the clock to the next timer, or to end if that comes first.
func (r *run) stride(ctx context.Context, end time.Time) error {
	sleepers, err := r.sleepers()
	if err != nil {
		return err
	}
	// Where some turn out to have no timer, that is waited for only once.
	name := fmt.Sprint(sleepers)
	next, n := r.clock.next(ctx, len(sleepers)-r.untimed[name])
	if r.untimed[name] = max(0, len(sleepers)-n); n == 0 || next.After(end) {
		next = end
	}
	r.clock.Set(next)
	return r.idle(ctx)
}

// sleepers describes the nodes whose work is parked until some time.
func (r *run) sleepers() (sleepers []string, err error) {
	status, err := r.session.Circuit.Status()
	if err != nil {
		return nil, err
	}
	approvals, err := r.session.Circuit.Approvals()
	for _, n := range status.Nodes {
		node := r.folder.topology.Node(n.ID)
		forOthers := node == nil || node.Gathering == topology.ByRoot ||
			slices.ContainsFunc(approvals, func(a circuit.Approval) bool { return a.Node == n.ID })
		if n.State == circuit.Error || n.Pending > 0 && !forOthers {
			sleepers = append(sleepers, fmt.Sprint(n.ID, n.State == circuit.Error, n.Blocked))
		}
	}
	return sleepers, err
}
