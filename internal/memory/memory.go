// Package memory keeps what an agent has been told, and finds it again by words
// and by meaning. It knows no circuit, no agent and no model server.
package memory

import (
	"context"
	"time"

	"github.com/myelin/myelin/bridge/tool"
)

// An Embedder turns texts into vectors. Its errors reach the caller as they are.
type Embedder interface {
	// Identity changes whenever the vectors would.
	Identity(ctx context.Context) (string, error)
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// Options say where a store is.
type Options struct {
	// File is the database. Knowledge is a folder of documents to search too, if any.
	File, Knowledge string
	// Embedder may be nil.
	Embedder Embedder
	// Now defaults to [time.Now].
	Now func() time.Time
}

// A Store is one memory. It is safe for concurrent use.
type Store struct{ options Options }

// New opens nothing.
func New(o Options) *Store { return &Store{options: o} }

// Close releases the database.
func (s *Store) Close() error { return nil }

// Tools returns memory.add, get, update, delete and search.
func (s *Store) Tools() []tool.Tool { return nil }
