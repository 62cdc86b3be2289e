package format_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/internal/store/format"
)

func TestFilesMoveUpStepByStepAndNeverBack(t *testing.T) {
	name := filepath.Join(t.TempDir(), "format")
	var ran []int
	fault := errors.New("cut off")
	first := format.File{Name: name}
	third := format.File{Name: name, Steps: []func() error{
		func() error { ran = append(ran, 1); return nil },
		func() error { ran = append(ran, 2); return fault },
	}}
	require.NoError(t, first.Use())
	older, err := third.Check()
	require.NoError(t, err)
	assert.True(t, older)
	require.ErrorContains(t, third.Use(), "`myelin run` brings it up to date")

	require.ErrorIs(t, third.Upgrade(), fault)
	fault = nil
	require.NoError(t, third.Upgrade())
	require.NoError(t, third.Upgrade())
	assert.Equal(t, []int{1, 2, 2}, ran)
	require.NoError(t, third.Use())

	_, err = first.Check()
	for _, err := range []error{err, first.Use(), first.Upgrade()} {
		require.ErrorContains(t, err, "has format 3 and this Myelin knows only 1; upgrade Myelin")
	}
}

func TestADamagedNumberIsNotReplaced(t *testing.T) {
	f := format.File{Name: filepath.Join(t.TempDir(), "format")}
	require.NoError(t, os.WriteFile(f.Name, nil, 0o600))
	require.ErrorContains(t, f.Use(), "is damaged")
}
