package project

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// A project has two locks, so that its halves can run as two processes. The
// system frees a lock when its holder dies, however that happens.
const (
	appLock  = "app"
	coreLock = "core"
)

// lockPatience outlasts a command that only looks whether a lock is held.
const lockPatience = time.Second

// errLocked marks the error for a lock that another process holds.
var errLocked = errors.New("is already running")

// A holder is the process that has a lock.
type holder struct {
	PID   int       `json:"pid"`
	Host  string    `json:"host"`
	Mode  string    `json:"mode"`
	Since time.Time `json:"since"`
	// Socket is where the core answers for its status.
	Socket string `json:"socket,omitempty"`
	// AppLabels say which apps it runs.
	AppLabels []string `json:"labels,omitempty"`
}

func (p *Project) lockFile(name, ext string) string { return filepath.Join(p.stateDir(), name+ext) }

func (p *Project) lock(name string, h holder) (unlock func(), err error) {
	if err := p.makeStateDir(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	lock := flock.New(p.lockFile(name, ".lock"))
	if got, err := lock.TryLockContext(ctx, 10*time.Millisecond); !got && ctx.Err() == nil {
		return nil, err
	} else if !got {
		other := p.holder(name)
		return nil, fmt.Errorf("this project %w: the %s lock is held by process %d on %s (%s, since %s); stop that one first",
			errLocked, name, other.PID, other.Host, other.Mode, other.Since.Format(time.DateTime))
	}
	h.PID, h.Since = os.Getpid(), time.Now()
	h.Host, _ = os.Hostname()  // it only adorns a message
	note, _ := json.Marshal(h) // it is plain data
	if err := os.WriteFile(p.lockFile(name, ".json"), note, 0o600); err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return func() { _ = lock.Unlock() }, nil // leaving frees it in any case
}

// holder returns what the last holder of a lock wrote of itself, if it can be read.
func (p *Project) holder(name string) (h holder) {
	if note, err := os.ReadFile(p.lockFile(name, ".json")); err == nil {
		_ = json.Unmarshal(note, &h)
	}
	return h
}

func (p *Project) held(name string) bool {
	probe := flock.New(p.lockFile(name, ".lock"), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}

// Running reports whether some process runs the project's circuit.
func (p *Project) Running() bool { return p.held(coreLock) }
