package e2e_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/internal/dev/natstest"
)

// A box is one machine of a cluster: a folder, and a program that can be killed and started again.
type box struct {
	t      testing.TB
	dir    string
	argv   []string
	ready  string // what it logs once it has started
	cables []*natstest.Cable
	cmd    *exec.Cmd
	log    atomic.Pointer[output] // nil while it is down
}

func newBox(t testing.TB, ready string, argv ...string) *box {
	b := &box{t: t, dir: t.TempDir(), argv: argv, ready: ready}
	t.Cleanup(func() {
		if log := b.log.Load(); log != nil {
			if t.Failed() {
				t.Logf("the log of %v ends:\n%s", argv, log.tail())
			}
			b.end(os.Kill)
		}
	})
	return b
}

// save writes a file in one step.
func (b *box) save(name, content string) {
	draft, file := filepath.Join(b.dir, "draft"), filepath.Join(b.dir, name)
	require.NoError(b.t, os.MkdirAll(filepath.Dir(file), 0o700))
	require.NoError(b.t, os.WriteFile(draft, []byte(content), 0o600))
	require.NoError(b.t, os.Rename(draft, file))
}

func (b *box) drop(name, content string) { b.save("data/kernel/"+name, content) }

func (b *box) start() *box {
	b.t.Helper()
	log := new(output)
	b.cmd = exec.Command(b.argv[0], b.argv[1:]...)
	b.cmd.Dir, b.cmd.Env, b.cmd.Stderr = b.dir, environment(b.model()), log
	require.NoError(b.t, b.cmd.Start())
	b.log.Store(log)
	b.awaitLog(b.ready, 1)
	return b
}

// model is the address of a model server that is down.
func (b *box) model() string {
	return "http://" + natstest.NewCable(b.t, func() string { return "" }).Address()
}

func (b *box) count(text string) int { return strings.Count(b.log.Load().String(), text) }

func (b *box) awaitLog(text string, times int) {
	b.t.Helper()
	require.True(b.t, waitFor(func() bool { return b.count(text) >= times }), "%v did not log %s %d times", b.argv, text, times)
}

func (b *box) end(s os.Signal) *os.ProcessState {
	log := b.log.Swap(nil)
	_ = b.cmd.Process.Signal(s) // the state says whether it had ended
	_ = b.cmd.Wait()
	require.NotContains(b.t, log.String(), "DATA RACE")
	if s == os.Kill {
		require.Equal(b.t, -1, b.cmd.ProcessState.ExitCode(), "%v ended by itself:\n%s", b.argv, log.tail())
	}
	return b.cmd.ProcessState
}

func (b *box) cut() {
	for _, c := range b.cables {
		c.Cut()
	}
}

func (b *box) mend() {
	for _, c := range b.cables {
		c.Mend()
	}
}

// project is for asking about the box's circuit.
func (b *box) project(t *testing.T) *project {
	return &project{t: t, dir: b.dir, env: environment(b.model())}
}

// listening finds a server's port of one kind, which is new at each start.
func (b *box) listening(kind string) func() string {
	line := regexp.MustCompile(`Listening for ` + kind + ` connections on (\S+)`)
	return func() string {
		if log := b.log.Load(); log != nil {
			if found := line.FindStringSubmatch(log.String()); found != nil {
				return found[1]
			}
		}
		return ""
	}
}

// A rig is some NATS servers, and the topology of the machines that use them.
type rig struct {
	t               testing.TB
	servers         []*box
	patience, nodes string
	// direct leaves out the cables, whose cost a benchmark must not count.
	direct bool
	// gossip has the servers tell their clients of each other, who can then go round their cables.
	gossip bool
}

func newRig(t testing.TB, servers int, patience, nodes string) *rig {
	return (&rig{t: t, patience: patience, nodes: nodes}).start(servers)
}

func (r *rig) start(servers int) *rig {
	t := r.t
	var routes []string
	for range servers {
		s := newBox(t, "Server is ready", "nats-server", "nats.conf")
		r.servers, routes = append(r.servers, s), append(routes, natstest.NewCable(t, s.listening("route")).Address())
	}
	for i, s := range r.servers {
		config := fmt.Sprintf("server_name: %q\nlisten: \"127.0.0.1:-1\"\njetstream {store_dir: store}\n", fmt.Sprint("s", i))
		if servers > 1 {
			others := strings.Join(slices.Delete(slices.Clone(routes), i, i+1), `", "nats://`)
			config += fmt.Sprintf(`cluster {name: test, listen: "127.0.0.1:-1", advertise: %q, no_advertise: %t, routes: ["nats://%s"]}`, routes[i], !r.gossip, others)
		}
		s.save("nats.conf", config)
		s.start()
	}
	return r
}

// wire returns the addresses by which b reaches the servers.
func (r *rig) wire(b *box) (urls []string) {
	for _, s := range r.servers {
		address := s.listening("client")()
		if !r.direct {
			cable := natstest.NewCable(r.t, s.listening("client"))
			b.cables, address = append(b.cables, cable), cable.Address()
		}
		urls = append(urls, "nats://"+address)
	}
	return urls
}

func (r *rig) machine(ready string, args ...string) *box {
	b := newBox(r.t, ready, append([]string{"myelin"}, args...)...)
	b.save("topology.yaml", fmt.Sprintf("cluster: {url: [\"%s\"], replicas: %d, patience: %s}\n%s",
		strings.Join(r.wire(b), `", "`), len(r.servers), r.patience, r.nodes))
	return b
}

// home is not started yet.
func (r *rig) home() *box { return r.machine(`"message":"running"`, "run") }

// workers starts n with the label far.
func (r *rig) workers(n, slots int) (started []*box) {
	for range n {
		started = append(started, r.machine(`"message":"connected"`, "worker", "--label", "far", "--slots", fmt.Sprint(slots)).start())
	}
	return started
}

// awaitQueue waits until the servers say something of the work queue.
func (r *rig) awaitQueue(what string, holds func(*jetstream.StreamInfo) bool) {
	r.t.Helper()
	conn, err := nats.Connect(strings.Join(r.wire(new(box)), ","), nats.RetryOnFailedConnect(true))
	require.NoError(r.t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	require.NoError(r.t, err)
	var last *jetstream.StreamInfo
	held := waitFor(func() bool {
		ctx, cancel := context.WithTimeout(r.t.Context(), time.Second)
		defer cancel()
		stream, err := js.Stream(ctx, "myelin-myelin-work")
		if err == nil {
			last = stream.CachedInfo()
		}
		return err == nil && holds(last)
	})
	require.True(r.t, held, "gave up waiting until the work queue %s: %+v", what, last)
}

// leader returns the server that leads the work queue, once the others have caught up with it.
func (r *rig) leader() *box {
	r.t.Helper()
	at := -1
	r.awaitQueue("has a leader and two replicas", func(s *jetstream.StreamInfo) bool {
		_, err := fmt.Sscanf(s.Cluster.Leader, "s%d", &at)
		return err == nil && len(s.Cluster.Replicas) == 2 && s.Cluster.Replicas[0].Current && s.Cluster.Replicas[1].Current
	})
	return r.servers[at]
}
