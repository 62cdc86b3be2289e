package project

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/myelin/myelin/circuit"
)

// longestSocket is the longest path of a socket on every system.
const longestSocket = 100

const socketTimeout = 10 * time.Second

// socket returns where the core is to listen. A project that lies too deep for a
// socket's path uses the temporary folder.
func (p *Project) socket() string {
	name := filepath.Join(p.stateDir(), "core.sock")
	if len(name) > longestSocket {
		sum := sha256.Sum256([]byte(name))
		return filepath.Join(os.TempDir(), fmt.Sprintf("myelin-%x.sock", sum[:8]))
	}
	return name
}

// serveStatus tells each process that connects how the circuit stands, which is
// more than the journal knows. The caller holds the core lock.
func (p *Project) serveStatus(ctx context.Context, status func() (circuit.Status, error)) error {
	_ = os.Remove(p.socket()) // one that a crash left
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", p.socket())
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	if err := os.Chmod(p.socket(), 0o600); err != nil {
		_ = listener.Close()
		return err
	}
	for ctx.Err() == nil {
		conn, err := listener.Accept()
		if err != nil {
			time.Sleep(10 * time.Millisecond) // out of descriptors, or closed
			continue
		}
		// A client that gets nothing reads the journal itself.
		if s, err := status(); err == nil && conn.SetDeadline(time.Now().Add(socketTimeout)) == nil {
			_ = json.NewEncoder(conn).Encode(s)
		}
		_ = conn.Close()
	}
	return nil
}

// Status says how the circuit stands, whether or not it is running.
func (p *Project) Status(ctx context.Context) (s circuit.Status, err error) {
	// A core that holds the lock and does not answer is starting or stopping.
	for deadline := time.Now().Add(2 * time.Second); p.Running() && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if s, err = p.liveStatus(ctx); err == nil || ctx.Err() != nil {
			return s, err
		}
	}
	t, err := p.Topology()
	if err != nil {
		return s, err
	}
	r, err := p.Reader()
	if err != nil {
		return s, err
	}
	defer r.Close()
	s, err = r.Status(t)
	s.Running = p.Running()
	return s, err
}

func (p *Project) liveStatus(ctx context.Context) (s circuit.Status, err error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", p.holder(coreLock).Socket)
	if err != nil {
		return s, err
	}
	defer conn.Close()
	if err = conn.SetDeadline(time.Now().Add(socketTimeout)); err == nil {
		err = json.NewDecoder(conn).Decode(&s)
	}
	return s, err
}
