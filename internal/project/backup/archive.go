package backup

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/myelin/myelin/internal/base/durable"
	"github.com/myelin/myelin/internal/store/format"
)

const (
	// signature is the gzip comment by which a backup is known under any name.
	signature = "myelin backup"
	// manifestName is the first entry. The project's files lie under filesPrefix.
	manifestName = "myelin-backup.json"
	filesPrefix  = "project/"
	latestFormat = 1
)

type manifest struct {
	Format int       `json:"format"`
	Made   time.Time `json:"made"`
	// Running is set if the circuit ran while it was made.
	Running bool `json:"running,omitempty"`
}

// pack writes the mirror, and the blobs straight from the project, to draft.
func (w *Written) pack(ctx context.Context, draft string, m *mirror, blobs []string, running bool) error {
	f, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	z := gzip.NewWriter(f)
	z.Comment = signature
	t := tar.NewWriter(z)

	made := time.Now().Truncate(time.Second)
	text, _ := json.Marshal(manifest{latestFormat, made, running}) // it is plain data
	if err := t.WriteHeader(&tar.Header{Name: manifestName, Mode: 0o600, Size: int64(len(text)), ModTime: made}); err != nil {
		return err
	}
	if _, err := t.Write(text); err != nil {
		return err
	}
	if err := filepath.WalkDir(m.to, func(name string, _ fs.DirEntry, err error) error {
		if err != nil || name == m.to {
			return err
		}
		return errors.Join(w.add(t, filepath.ToSlash(name[len(m.to)+1:]), name), ctx.Err())
	}); err != nil {
		return err
	}
	for _, blob := range blobs {
		p := stateDir + "/" + blob
		if err := w.add(t, p, m.source(p)); gone(err) { // one lost content must not prevent every backup
			w.LeftOut[p] = "it is missing; see `myelin verify`"
		} else if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	if err := errors.Join(t.Close(), z.Close(), f.Sync()); err != nil {
		return err
	}
	w.Bytes, err = f.Seek(0, io.SeekCurrent)
	return err
}

func (w *Written) add(t *tar.Writer, p, name string) error {
	info, err := os.Lstat(name)
	if err != nil {
		return err
	}
	// PAX keeps parts of a second, by which the journal knows a file.
	h := &tar.Header{Name: filesPrefix + p, Mode: int64(info.Mode().Perm()), ModTime: info.ModTime(), Format: tar.FormatPAX}
	if info.IsDir() {
		h.Typeflag = tar.TypeDir
		return t.WriteHeader(h)
	}
	if to, err := os.Readlink(name); err == nil {
		h.Typeflag, h.Linkname = tar.TypeSymlink, filepath.ToSlash(to)
		return t.WriteHeader(h)
	}
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	h.Size = info.Size()
	if err := t.WriteHeader(h); err != nil {
		return err
	}
	w.Files++
	_, err = io.Copy(t, f)
	return err
}

// publish links, since that cannot overwrite. Where there are no links, it looks and then renames.
func publish(draft, file string) error {
	if os.Link(draft, file) == nil {
		return durable.SyncDir(filepath.Dir(file))
	}
	if _, err := os.Lstat(file); err == nil {
		return taken(file)
	}
	return durable.Move(draft, file)
}

// staysInside reports whether a link at p leads to a place in the project. A clean
// target climbs only at its start, through real folders, so no chain of them leads out.
func staysInside(p, to string) bool {
	return to == path.Clean(to) && !path.IsAbs(to) && filepath.VolumeName(to) == "" && filepath.IsLocal(path.Join(path.Dir(p), to))
}

// unpack shows visit each of the project's entries under its path, once that is
// known to be safe, and reads on to the checksum at the archive's end.
func unpack(ctx context.Context, file string, visit func(p string, h *tar.Header, content io.Reader) error) (m manifest, err error) {
	f, err := os.Open(file)
	if err != nil {
		return m, fmt.Errorf("%w; name a file that `myelin backup` wrote", err)
	}
	defer f.Close()
	foreign := fmt.Errorf("%s is not a Myelin backup; name a file that `myelin backup` wrote", file)
	damaged := func(err error) error {
		return fmt.Errorf("%s is damaged: %w; use another copy of it, or an earlier backup", file, err)
	}
	z, err := gzip.NewReader(f)
	if err != nil {
		return m, foreign
	}
	t := tar.NewReader(z)
	switch h, err := t.Next(); {
	case err != nil && z.Comment == signature:
		return m, damaged(err)
	case err != nil || h.Name != manifestName || json.NewDecoder(io.LimitReader(t, 1<<20)).Decode(&m) != nil || m.Format < 1:
		return m, foreign
	}
	if err := format.Known(file, m.Format, latestFormat); err != nil {
		return m, err
	}
	// An entry must lie in a folder that came before it, and so never behind a link.
	kinds := map[string]byte{".": tar.TypeDir}
	for ctx.Err() == nil {
		h, err := t.Next()
		if errors.Is(err, io.EOF) {
			if _, err := io.Copy(io.Discard, z); err != nil {
				return m, damaged(err)
			}
			return m, nil
		} else if err != nil {
			return m, damaged(err)
		}
		p, ours := strings.CutPrefix(strings.TrimSuffix(h.Name, "/"), filesPrefix)
		plain := h.Typeflag == tar.TypeReg || h.Typeflag == tar.TypeDir || h.Typeflag == tar.TypeSymlink && staysInside(p, h.Linkname)
		if !ours || !plain || p != path.Clean(p) || !filepath.IsLocal(p) || filepath.ToSlash(p) != p || kinds[path.Dir(p)] != tar.TypeDir || kinds[p] != 0 {
			return m, damaged(fmt.Errorf("its entry %q has no place in a project", h.Name))
		}
		kinds[p] = h.Typeflag
		if err := visit(p, h, t); err != nil {
			return m, err
		}
	}
	return m, ctx.Err()
}
