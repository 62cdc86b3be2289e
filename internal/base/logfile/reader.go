package logfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/rs/zerolog"
)

// A Line is one entry of the log, with the fields by which it is chosen.
type Line struct {
	Time  time.Time     `json:"time"`
	Level zerolog.Level `json:"level"`
	Node  string        `json:"node"`
	// JSON is all of it, with its newline.
	JSON []byte `json:"-"`
}

// A Reader remembers how far it has read.
type Reader struct {
	dir   string
	least zerolog.Level
	read  map[string]int64
}

// NewReader reads the lines of the level least and above. dir need not exist yet.
func NewReader(dir string, least zerolog.Level) *Reader { return &Reader{dir: dir, least: least} }

// Next returns the lines that have come since the last call, oldest first.
// It passes over any that are damaged.
func (r *Reader) Next() (lines []Line, err error) {
	read := map[string]int64{}
	for _, s := range streams {
		if s == hops && r.least > zerolog.InfoLevel {
			continue
		}
		numbers, err := s.numbers(r.dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, n := range numbers {
			name := s.file(r.dir, n)
			text, end, err := wholeLines(name, r.read[name])
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			read[name] = end
			for raw := range bytes.Lines(text) {
				if line := (Line{JSON: raw}); json.Unmarshal(raw, &line) == nil && !line.Time.IsZero() && line.Level >= r.least {
					lines = append(lines, line)
				}
			}
		}
	}
	r.read = read
	slices.SortStableFunc(lines, func(a, b Line) int { return a.Time.Compare(b.Time) })
	return lines, nil
}

func wholeLines(name string, from int64) (text []byte, end int64, err error) {
	info, err := os.Stat(name)
	if err != nil || info.Size() == from {
		return nil, from, err
	}
	if info.Size() < from { // someone has emptied it
		from = 0
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, from, err
	}
	defer f.Close()
	text, err = io.ReadAll(io.NewSectionReader(f, from, info.Size()-from))
	text = text[:bytes.LastIndexByte(text, '\n')+1]
	return text, from + int64(len(text)), err
}
