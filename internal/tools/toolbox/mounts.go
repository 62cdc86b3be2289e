package toolbox

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/tools/memory"
	"github.com/myelin/myelin/topology"
)

const mountsSearch = "mounts.search"

type mountQuery struct {
	Mount   string `json:"mount"`
	Query   string `json:"query"`
	Limit   int    `json:"limit,omitempty"`
	Passage int    `json:"passage,omitempty"`
}

// searchMounts is the circuit's tool for finding passages. Each mount has an index of its own.
func (b *Box) searchMounts(o Options) tool.Tool {
	search := func(ctx context.Context, _ tool.Call, q mountQuery) (memory.Findings, error) {
		at := slices.IndexFunc(o.Mounts, func(m topology.Mount) bool { return m.Name == q.Mount })
		if at < 0 {
			return memory.Findings{}, tool.Failf("there is no mount %q; name one under mounts", q.Mount)
		}
		m := o.Mounts[at]
		index := filepath.Join(o.Circuit, "index", fmt.Sprintf("%.8x-%d.db", sha256.Sum256([]byte(m.Name)), q.Passage))
		store := b.open(m.Path, memory.Options{File: index, Knowledge: m.Path, Passage: q.Passage, Loose: true, Encoding: m.Encoding})
		found, err := store.Search(ctx, q.Query, q.Limit)
		if m.Untrusted {
			found.Untrusted = "the mount " + m.Name
		}
		return found, err
	}
	return tool.Local(tool.ReadOnly(tool.New(mountsSearch, "Searches the files of a mount.", search)))
}
