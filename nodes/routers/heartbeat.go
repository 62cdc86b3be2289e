package routers

import (
	"context"
	"time"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/nodes"
	"github.com/myelin/myelin/topology"
)

type heartbeatConfig struct {
	Interval topology.Seconds `yaml:"interval_sec" default:"300" min:"0.01" help:"seconds between ticks"`
}

var heartbeatType = nodes.Type[heartbeatConfig]{
	Name:  "heartbeat",
	Help:  "Ticks at a steady interval. It keeps its phase over a restart, and missed ticks become one.",
	Emit:  []string{"heartbeat/tick.json"},
	Ticks: true,
	New: func(c heartbeatConfig, env nodes.Env) (circuit.Node, error) {
		return heartbeat{c.Interval.Duration(), env.Clock}, nil
	},
}

// A tick is the content of a timer's file.
type tick struct {
	ID int64 `json:"tick_id"`
	// Timestamp is the whole second in which it was due.
	Timestamp int64   `json:"timestamp"`
	Interval  float64 `json:"interval_sec,omitempty"`
	// Time is when it was due, exactly. The next is counted from it.
	Time time.Time `json:"time"`
}

// lastTick returns the tick that woke a timer, which has no time if it is not one.
func lastTick(in *circuit.Activation) (t tick) {
	if topology.DecodeJSON(in.Content(), &t) != nil {
		return tick{}
	}
	if t.Timestamp != 0 && t.Time.Unix() != t.Timestamp { // a person has set the timestamp
		t.Time = time.Unix(t.Timestamp, 0)
	}
	return t
}

func (t tick) next(in *circuit.Activation, due time.Time, interval time.Duration) ([]circuit.Update, error) {
	content, err := circuit.JSON(tick{ID: t.ID + 1, Timestamp: due.Unix(), Interval: interval.Seconds(), Time: due.In(in.Now.Location())})
	return []circuit.Update{{To: in.Node.Emit[0], Content: content, Tick: true}}, err
}

func waitForClock(what string, until time.Time) error {
	return &circuit.Wait{For: circuit.ForClock, Until: until, Reason: what + " at " + until.Format(time.DateTime)}
}

type heartbeat struct {
	interval time.Duration
	clock    circuit.Clock
}

func (h heartbeat) Activate(_ context.Context, in *circuit.Activation) ([]circuit.Update, error) {
	last, now := lastTick(in), h.clock.Now()
	// With no tick yet, or one from a clock that was since set back, it starts anew.
	if last.Time.IsZero() || last.Time.After(now) {
		return last.next(in, now, h.interval)
	}
	if due := last.Time.Add(h.interval); due.After(now) {
		return nil, waitForClock("the next tick is", due.In(now.Location()))
	}
	return last.next(in, now.Add(-now.Sub(last.Time)%h.interval), h.interval)
}
