package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// resultsFile has a line for each finished cell.
const resultsFile = "results.jsonl"

// results is the file of cells, held by one run.
type results struct {
	cells []cell
	file  *os.File
	lock  *flock.Flock
}

// readCells also returns the size of the whole lines. What follows them was torn.
func readCells(out string) (cells []cell, whole int64, err error) {
	name := filepath.Join(out, resultsFile)
	content, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, 0, err
	}
	content = content[:bytes.LastIndexByte(content, '\n')+1]
	for line := range bytes.Lines(content) {
		var c cell
		if json.Unmarshal(line, &c) != nil || len(c.Rounds) != len(incident{}.rounds()) {
			return nil, 0, fmt.Errorf("%s:%d is not a cell; delete that line, and it is measured again", name, len(cells)+1)
		}
		if cells = append(cells, c); c.setup != cells[0].setup {
			return nil, 0, fmt.Errorf("%s:%d is from %s, and line 1 from %s; keep each run in a folder of its own", name, len(cells), c.setup, cells[0].setup)
		}
	}
	return cells, int64(len(content)), nil
}

func findCell(cells []cell, incident, mode string) *cell {
	for i, c := range cells {
		if c.Incident == incident && c.Mode == mode {
			return &cells[i]
		}
	}
	return nil
}

func openResults(out string, now setup) (*results, error) {
	if err := os.MkdirAll(out, 0o777); err != nil {
		return nil, err
	}
	r := &results{lock: flock.New(filepath.Join(out, ".lock"))}
	if locked, err := r.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another run is writing to %s; let it end, or name another folder with -out", out)
	}
	if err := r.resume(out, now); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *results) resume(out string, now setup) (err error) {
	name := filepath.Join(out, resultsFile)
	var whole int64
	if r.cells, whole, err = readCells(out); err != nil {
		return err
	}
	if len(r.cells) > 0 && r.cells[0].setup != now {
		return fmt.Errorf("%s is from %s, and this run is of %s, so they cannot be compared; name another folder with -out, or delete that file to start again", name, r.cells[0].setup, now)
	}
	if r.file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); err != nil {
		return err
	}
	return os.Truncate(name, whole)
}

func (r *results) add(c cell) error {
	if err := json.NewEncoder(r.file).Encode(c); err != nil {
		return err
	}
	return r.file.Sync()
}

// close loses nothing if it fails, since every cell was synced.
func (r *results) close() {
	_ = r.file.Close()
	_ = r.lock.Unlock()
}
