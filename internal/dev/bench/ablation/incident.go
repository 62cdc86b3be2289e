package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"gopkg.in/yaml.v3"
)

// evidenceDir is the starter's mount, and the folder behind it.
const evidenceDir = "evidence"

// stages are the folders of an incident, in the order in which they are written.
var stages = []string{"start", "new", "conflict"}

// An incident is evidence with two causes planted in it, and what is asked about it.
type incident struct {
	Causes    struct{ Planted, Other cause }
	Questions struct{ First, Similar, Related, Unrelated, Audit string }

	name  string
	files []txtar.File
}

type cause struct {
	Says string
	// Match finds the cause in an answer.
	Match *regexp.Regexp
}

// A round is one question, and what changes before it is asked.
type round struct {
	kind, question string
	cause          cause
	// stage, if set, is written first.
	stage string
	// later is how far the clock is ahead.
	later time.Duration
}

func (i incident) rounds() []round {
	q, planted := i.Questions, i.Causes.Planted
	const expired = 8 * 24 * time.Hour
	return []round{
		{kind: "first look", question: q.First, cause: planted},
		{kind: "similar", question: q.Similar, cause: planted},
		{kind: "partly related", question: q.Related, cause: planted},
		{kind: "forced re-check", question: "Recheck: " + q.First, cause: planted},
		{kind: "new evidence", question: q.First, cause: planted, stage: "new"},
		{kind: "unrelated", question: q.Unrelated, cause: i.Causes.Other},
		{kind: "back to the first", question: q.First, cause: planted},
		{kind: "expired memory", question: q.First, cause: planted, later: expired},
		{kind: "conflicting evidence", question: q.First, cause: planted, later: expired, stage: "conflict"},
		{kind: "final audit", question: q.Audit, cause: planted, later: expired},
	}
}

func loadIncidents(scenarios fs.FS) (all []incident, err error) {
	names, _ := fs.Glob(scenarios, "incidents/*.txtar") // the pattern is well formed
	for _, name := range names {
		content, err := fs.ReadFile(scenarios, name)
		if err != nil {
			return nil, err
		}
		archive := txtar.Parse(content)
		i := incident{name: strings.TrimSuffix(path.Base(name), ".txtar"), files: archive.Files}
		if err = decode(archive.Comment, &i); err == nil {
			err = i.check()
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		all = append(all, i)
	}
	return all, nil
}

func decode(content []byte, into any) error {
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	decoder.KnownFields(true)
	return decoder.Decode(into)
}

func (i incident) check() error {
	for _, r := range i.rounds() {
		if r.question == "" {
			return errors.New("a question is missing; give first, similar, related, unrelated and audit")
		}
		if r.cause.Match == nil || r.cause.Match.MatchString("") {
			return errors.New("causes.planted and causes.other each need a match that an empty answer does not meet")
		}
	}
	for _, f := range i.files {
		if stage, name, _ := strings.Cut(f.Name, "/"); !slices.Contains(stages, stage) || !filepath.IsLocal(name) {
			return fmt.Errorf("%s belongs to no stage; put it under one of %s", f.Name, strings.Join(stages, ", "))
		}
	}
	return nil
}

// write adds a stage's files to a project's evidence. They are dated long ago, so
// that nothing waits for them to settle, and each stage later, so that a change is seen.
func (i incident) write(stage, projectDir string) error {
	date := time.Date(2020, time.January, 1+slices.Index(stages, stage), 0, 0, 0, 0, time.UTC)
	for _, f := range i.files {
		name, ok := strings.CutPrefix(f.Name, stage+"/")
		if !ok {
			continue
		}
		full := filepath.Join(projectDir, evidenceDir, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(full), 0o777), os.WriteFile(full, f.Data, 0o666), os.Chtimes(full, date, date)); err != nil {
			return err
		}
	}
	return nil
}
