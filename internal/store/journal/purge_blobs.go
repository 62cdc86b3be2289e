package journal

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// loans counts, by blob, the contents that [Journal.Store] has handed out and that
// may yet be committed. That can be a model call later, or never, so a loan lasts
// for as long as the content's hash is reachable.
type loans struct {
	mu    sync.Mutex
	count map[string]int
}

func (l *loans) lend(hash []byte) {
	name := hex.EncodeToString(hash)
	l.add(name, 1)
	runtime.AddCleanup(&hash[0], func(name string) { l.add(name, -1) }, name)
}

func (l *loans) add(name string, n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.count[name] += n; l.count[name] == 0 {
		delete(l.count, name)
	}
}

// PurgeBlobs removes the blobs that nothing names, and what a crash left staged.
// It reports false if some have to wait, for a backup or for a loan to end.
func (j *Journal) PurgeBlobs(ctx context.Context) (complete bool, err error) {
	// The purge of their rows must be durable first, and SQLite syncs a commit only if it changes something.
	if err := j.Chore(func(tx *Tx) { tx.SetMeta("blob purge", rand.Text()) }, true); err != nil {
		return false, err
	}
	dir, err := os.Open(filepath.Join(j.dir, "blobs"))
	if err != nil {
		return false, err
	}
	defer dir.Close()
	lock := flock.New(filepath.Join(j.dir, "blobs.lock"))
	for complete = true; ctx.Err() == nil; {
		names, err := dir.Readdirnames(256)
		if errors.Is(err, io.EOF) {
			return complete, nil
		} else if err != nil {
			return false, err
		}
		if locked, err := lock.TryLock(); !locked {
			return false, err
		}
		for _, name := range names {
			waits, failure := j.purgeBlob(name)
			complete, err = complete && !waits, errors.Join(err, failure)
		}
		if err := errors.Join(err, lock.Unlock()); err != nil {
			return false, err
		}
	}
	return false, nil
}

// purgeBlob holds off Store, so that a blob which is not on loan cannot gain a row.
func (j *Journal) purgeBlob(name string) (waits bool, err error) {
	of, _, _ := strings.Cut(strings.TrimPrefix(name, "."), ".")
	hash, err := hex.DecodeString(of)
	staged, named := strings.HasPrefix(name, "."), false
	if !staged && (err != nil || of != name) {
		return false, nil // it is not ours
	}
	j.loans.mu.Lock()
	defer j.loans.mu.Unlock()
	if err := j.Read(func(v *View) {
		named = !staged && value[bool](v, `SELECT 1 FROM versions INDEXED BY version_blobs WHERE hash = ?1 AND size > 16384
			UNION ALL SELECT 1 FROM steps INDEXED BY request_blobs WHERE request_hash = ?1 AND request_size > 16384
			UNION ALL SELECT 1 FROM steps INDEXED BY result_blobs WHERE result_hash = ?1 AND result_size > 16384 LIMIT 1`, hash)
	}); err != nil || named {
		return false, err
	}
	if j.loans.count[of] > 0 {
		return true, nil
	}
	return false, os.RemoveAll(filepath.Join(j.dir, "blobs", name))
}
