package natstest

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A Cable is a TCP proxy on loopback. It keeps its address while its server comes and goes.
type Cable struct {
	listener net.Listener
	cut      atomic.Bool
	perByte  atomic.Int64 // nanoseconds

	mu    sync.Mutex
	conns map[net.Conn]bool
}

// NewCable leads to the address that target gives, which is empty while the server is down.
func NewCable(t testing.TB, target func() string) *Cable {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	c := &Cable{listener: listener, conns: map[net.Conn]bool{}}
	t.Cleanup(func() { _ = listener.Close(); c.Mend() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go c.join(near, target())
		}
	}()
	return c
}

// Address is the host and port to connect to.
func (c *Cable) Address() string { return c.listener.Addr().String() }

// Cut loses all that is sent from now on, and tells neither end.
func (c *Cable) Cut() { c.cut.Store(true) }

// Slow has each connection carry at most so many bytes a second, each way.
func (c *Cable) Slow(rate int64) { c.perByte.Store(int64(time.Second) / rate) }

// Mend ends the connections that have lost bytes, and carries new ones.
func (c *Cable) Mend() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for conn := range c.conns {
		_ = conn.Close()
	}
	c.cut.Store(false)
}

func (c *Cable) join(near net.Conn, target string) {
	defer near.Close()
	if target == "" || c.cut.Load() {
		return
	}
	far, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer far.Close()
	c.mu.Lock()
	c.conns[near], c.conns[far] = true, true
	c.mu.Unlock()
	go c.carry(near, far)
	c.carry(far, near)
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.conns, near)
	delete(c.conns, far)
}

func (c *Cable) carry(to, from net.Conn) {
	defer to.Close()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		time.Sleep(time.Duration(int64(n) * c.perByte.Load()))
		if err == nil && !c.cut.Load() {
			_, err = to.Write(buffer[:n])
		}
		if err != nil {
			return
		}
	}
}
