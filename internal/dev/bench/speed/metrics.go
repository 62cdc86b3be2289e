//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// metrics asks a running Myelin. Each value is under its name with its labels,
// and is also added to the total under the bare name.
func (s site) metrics(ctx context.Context, p *process) (map[string]float64, error) {
	log, err := os.ReadFile(p.log)
	token, tokenErr := os.ReadFile(filepath.Join(s.dir, "data", "state", "token"))
	if err := errors.Join(err, tokenErr); err != nil {
		return nil, err
	}
	console := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).Find(log)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, string(console)+"/metrics", nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	if err != nil {
		return nil, p.blame(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("/metrics answered %s: %s", response.Status, body)
	}
	values := map[string]float64{}
	for line := range strings.Lines(string(body)) {
		series, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		if v, err := strconv.ParseFloat(text, 64); err == nil {
			name, _, _ := strings.Cut(series, "{")
			values[name] += v
			if series != name {
				values[series] = v
			}
		}
	}
	return values, err
}

// awaitPending waits until so many inputs are open, for as long as their number moves.
func (s site) awaitPending(ctx context.Context, p *process, want int, patience time.Duration) (map[string]float64, error) {
	for last, moved := -1, time.Now(); time.Since(moved) < patience; {
		if err := p.pause(ctx, 500*time.Millisecond); err != nil {
			return nil, err
		}
		m, err := s.metrics(ctx, p)
		pending := int(m["myelin_node_pending"])
		if err != nil || pending == want {
			return m, err
		} else if pending != last {
			last, moved = pending, time.Now()
		}
	}
	return nil, p.blame(fmt.Errorf("its pending inputs never came to %d", want))
}
