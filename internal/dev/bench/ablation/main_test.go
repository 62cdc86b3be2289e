package main

import (
	"bytes"
	"context"
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/internal/dev/modeltest"
)

// The tiny starter reads each piece of evidence as it comes, and writes an answer of its own for that.
const tinyTopology = `
models:
  default: {provider: ollama, model: "${MYELIN_MODEL}"}
apps: {chat: {}}
mounts: {evidence: "${EVIDENCE_DIR:-evidence}"}
nodes:
  - id: read
    type: prompt
    watch: "evidence/**/*.log"
    emit: "work/answer/redone_*.json"
    config: {prompt: "read {{.text}}", schema: {type: object}}
  - id: report
    type: prompt
    watch: "inbox/event_*.json"
    emit: "work/answer/*.json"
    retries: 0
    cache: {ttl: 7d}
    config:
      prompt: '{{.doc.payload.text}}{{range files "evidence/**/*.log"}} {{.text}}{{end}}'
      schema: {type: object}
`

const tinyIncident = `causes:
  planted: {says: The disk is full, match: "(?i)disk"}
  other: {says: The clock is wrong, match: clock}
questions: {first: why slow, similar: why so slow, related: what else, unrelated: why late, audit: sum up}
-- start/logs/a.log --
one
-- new/logs/a.log --
two
-- conflict/logs/b.log --
three
`

const (
	diskAnswer   = `{"cause":"Disk","citations":[{},{}],"rejected":["x"],"method":"kept"}`
	redoneAnswer = `{"cause":"disk"}`
)

func file(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }

// A rig is a benchmark of one incident and two modes, on a scripted model.
type rig struct {
	options
	scenarios, starter fstest.MapFS
	model              *modeltest.Server
}

func script(c modeltest.Call) string {
	if strings.HasPrefix(c.Last(), "read") {
		return redoneAnswer
	}
	return diskAnswer
}

func newRig(t *testing.T, answer func(modeltest.Call) string) *rig {
	r := &rig{
		options: options{out: t.TempDir()},
		model:   modeltest.New(t, answer),
		starter: fstest.MapFS{"topology.yaml": file(tinyTopology), "evidence/sample.log": file("sample")},
		scenarios: fstest.MapFS{
			"incidents/disk.txtar": file(tinyIncident),
			"modes/1-plain.yaml":   file("{title: Plain, base: 2-reuse, nodes: [{id: report, cache: false}]}"),
			"modes/2-reuse.yaml":   file("title: Reuse & more"),
		},
	}
	t.Setenv("OLLAMA_HOST", r.model.URL)
	t.Setenv("MYELIN_MODEL", modeltest.Model)
	t.Setenv("EVIDENCE_DIR", t.TempDir())
	return r
}

func (r *rig) run(ctx context.Context) (string, error) {
	var stdout bytes.Buffer
	err := run(ctx, r.options, r.scenarios, r.starter, &stdout, io.Discard)
	return stdout.String(), err
}

func (r *rig) cells(t *testing.T) []cell {
	cells, _, err := readCells(r.out)
	require.NoError(t, err)
	return cells
}

func column[T any](c cell, of func(outcome) T) (values []T) {
	for _, o := range c.Rounds {
		values = append(values, of(o))
	}
	return values
}

func TestARunRecordsWhatEachRoundCost(t *testing.T) {
	r := newRig(t, script)
	report, err := r.run(t.Context())
	require.NoError(t, err)
	cells := r.cells(t)
	require.Len(t, cells, 2)
	plain, reuse := cells[0], cells[1]

	calls := func(o outcome) int64 { return o.Calls }
	assert.Equal(t, []int64{1, 1, 1, 1, 2, 1, 1, 1, 2, 1}, column(plain, calls))
	assert.Equal(t, []int64{1, 1, 1, 1, 2, 1, 0, 1, 2, 1}, column(reuse, calls), "round 7 is reused, and by round 8 that has expired")
	assert.Equal(t, []bool{true, true, true, true, true, false, true, true, true, true}, column(reuse, func(o outcome) bool { return o.Named }))
	assert.Equal(t, usage{Reused: 1}, reuse.Rounds[6].usage)
	assert.True(t, reuse.Rounds[6].Hit)

	var counted, recorded int64
	for _, call := range r.model.Calls() {
		assert.NotContains(t, call.Text(), "sample")
		if !strings.HasPrefix(call.Last(), "read one") { // before round 1
			counted += int64(len(strings.Fields(call.Text())))
		}
	}
	for _, o := range append(plain.Rounds, reuse.Rounds...) {
		recorded += o.Prompt
	}
	assert.Equal(t, counted, recorded)

	first, changed := plain.Rounds[0], plain.Rounds[4]
	assert.Equal(t, []any{"Disk", "kept", 2, 1, int64(1)}, []any{first.Cause, first.Method, first.Verified, first.Rejected, first.Output})
	assert.Equal(t, int64(1), changed.ByNode["read"].Calls)
	size := func(name string) int64 {
		info, err := os.Stat(filepath.Join(r.out, "_projects/disk/1-plain/data/kernel/work/answer", name))
		require.NoError(t, err)
		return info.Size()
	}
	assert.Equal(t, size("message.received_round-1.json"), first.Bytes)
	assert.Equal(t, first.Bytes+size("redone_logs__a.json"), changed.Bytes)

	assert.Contains(t, report, "1 of 1 incidents")
	assert.Contains(t, report, "| 1/10 | 9/10 | 10/10 | 10 | 10 / 0 / 0 | 0 |\n")
	assert.Contains(t, report, "| 6. unrelated | 0/1 | 0/1 |\n")
	saved, err := os.ReadFile(filepath.Join(r.out, "results.md"))
	require.NoError(t, err)
	assert.Equal(t, report, string(saved))

	svg, err := os.ReadFile(filepath.Join(r.out, "ablation.svg"))
	require.NoError(t, err)
	var picture struct {
		Lines []struct{} `xml:"polyline"`
		Texts []string   `xml:"text"`
	}
	require.NoError(t, xml.Unmarshal(svg, &picture))
	assert.Len(t, picture.Lines, 2)
	assert.Contains(t, picture.Texts, "Reuse & more")
}

func TestARoundWithNoAnswerIsAMissEvenIfAnOlderReportWasRedone(t *testing.T) {
	r := newRig(t, func(c modeltest.Call) string {
		if strings.HasPrefix(c.Last(), "why slow two") {
			return "not JSON"
		} else if len(c.Messages) > 2 { // asked to mend it
			return "still not"
		}
		return script(c)
	})
	r.modes = "1"
	_, err := r.run(t.Context())
	require.NoError(t, err)
	rounds := r.cells(t)[0].Rounds
	assert.False(t, rounds[4].Answered || rounds[4].Named || rounds[4].Hit)
	assert.Contains(t, rounds[4].Error, "report: ")
	assert.Positive(t, rounds[4].ByNode["report"].Prompt, "a rejected answer is paid for")
	assert.True(t, rounds[5].Answered)
	assert.Empty(t, rounds[5].Error)
}

func TestAModelOutOfReachRecordsNothing(t *testing.T) {
	r := newRig(t, script)
	r.model.Stop()
	_, err := r.run(t.Context())
	require.ErrorContains(t, err, "nothing of this cell is recorded")
	assert.Empty(t, r.cells(t))
}

func TestAStoppedRunGoesOnFromItsLastWholeCell(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var r *rig
	r = newRig(t, func(c modeltest.Call) string {
		if len(r.model.Calls()) == 16 { // the first cell takes 13
			stop()
		}
		return script(c)
	})
	_, err := r.run(ctx)
	require.ErrorIs(t, err, errStopped)
	name := filepath.Join(r.out, resultsFile)
	first, err := os.ReadFile(name)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(name, append(first, `{"model":"scr`...), 0o666))
	require.Len(t, r.cells(t), 1)

	r.report = true
	_, err = r.run(t.Context())
	require.ErrorContains(t, err, "no incident is finished in every mode")

	r.report = false
	_, err = r.run(t.Context())
	require.NoError(t, err)
	assert.Len(t, r.cells(t), 2)
	assert.Len(t, r.model.Calls(), 16+12)

	r.scenarios["incidents/more.txtar"] = file(tinyIncident)
	_, err = r.run(t.Context())
	require.ErrorContains(t, err, "name another folder with -out")
	r.report = true
	report, err := r.run(t.Context())
	require.NoError(t, err)
	assert.Contains(t, report, "1 of 2 incidents")

	delete(r.scenarios, "incidents/more.txtar")
	r.report = false
	t.Setenv("MYELIN_MODEL", "another")
	_, err = r.run(t.Context())
	require.ErrorContains(t, err, "this run is of another")
	assert.Len(t, r.model.Calls(), 16+12)
}
