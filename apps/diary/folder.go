package diary

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/topology"
)

func (a *app) path(date string) string { return filepath.Join(a.env.Dir, date+".md") }

// dates returns the days that have a page, newest first.
func (a *app) dates() ([]string, error) {
	files, err := os.ReadDir(a.env.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot list the diary: %w", err)
	}
	var dates []string
	for _, file := range slices.Backward(files) {
		if date, ok := strings.CutSuffix(file.Name(), ".md"); ok && isDate(date) {
			dates = append(dates, date)
		}
	}
	return dates, nil
}

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

// page returns a day's file, which is empty if there is none. One that only a
// person can put right is a [*tool.Failure].
func (a *app) page(date string) ([]byte, error) {
	path := a.path(date)
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, &tool.Failure{Message: path + " is not a plain file; move it out of the diary"}
	}
	page, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case errors.Is(err, fs.ErrPermission):
		return nil, &tool.Failure{Message: path + " may not be read; change its permissions"}
	case err != nil:
		return nil, fmt.Errorf("cannot read the diary: %w", err)
	case bytes.HasPrefix(page, []byte("\xff\xfe")), bytes.HasPrefix(page, []byte("\xfe\xff")):
		return nil, &tool.Failure{Message: path + " is in UTF-16; save it as UTF-8"}
	case !utf8.Valid(page):
		return nil, &tool.Failure{Message: path + " is not in UTF-8; save it as that"}
	}
	return page, nil
}

// find returns up to limit entries that match, newest first, from the given day
// or else from all. Among all, one unusable page does not hide the rest.
func (a *app) find(only string, limit int, match func(entry) bool) (found []entry, err error) {
	dates := []string{only}
	if only == "" {
		if dates, err = a.dates(); err != nil {
			return nil, err
		}
	}
	found = []entry{}
	for _, date := range dates {
		page, err := a.page(date)
		if only == "" && errors.As(err, new(*tool.Failure)) {
			a.env.Log.Warn().Err(err).Msg("skipped a page of the diary")
		} else if err != nil {
			return nil, err
		}
		for _, e := range slices.Backward(parsePage(date, topology.File{Content: page}.Text())) {
			if !match(e) {
				continue
			}
			if found = append(found, e); len(found) == limit {
				return found, nil
			}
		}
	}
	return found, nil
}
