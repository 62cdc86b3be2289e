package main

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/data"
)

func TestNoQuestionOfTheEightIncidentsGivesACauseAway(t *testing.T) {
	incidents, err := loadIncidents(scenarios)
	require.NoError(t, err)
	require.Len(t, incidents, 8)
	for _, i := range incidents {
		for _, c := range []cause{i.Causes.Planted, i.Causes.Other} {
			assert.Regexp(t, c.Match, c.Says, i.name)
			for _, r := range i.rounds() {
				assert.NotRegexp(t, c.Match, r.question, i.name)
			}
		}
		for _, stage := range stages {
			assert.True(t, slices.ContainsFunc(i.files, func(f txtar.File) bool { return strings.HasPrefix(f.Name, stage+"/") }), "%s has no %s", i.name, stage)
		}
	}
}

func TestEveryModeFitsTheStarter(t *testing.T) {
	newRig(t, script) // for the environment
	starter, err := fs.Sub(data.Starters(), "investigator")
	require.NoError(t, err)
	s, err := loadSuite(options{}, scenarios, starter)
	require.NoError(t, err)
	assert.Len(t, s.modes, 5)
	_, err = s.setup()
	assert.NoError(t, err)
}
