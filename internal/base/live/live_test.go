package live

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAWatcherResumesWhereItStopped(t *testing.T) {
	f := NewFeed()
	start := f.Last()
	f.Publish("a", nil)
	f.Publish("b", nil)
	events, missed, err := f.After(t.Context(), start+1)
	require.NoError(t, err)
	require.False(t, missed)
	require.Equal(t, []Event{{ID: start + 2, Kind: "b"}}, events)

	go f.Publish("c", nil)
	events, _, err = f.After(t.Context(), start+2)
	require.NoError(t, err)
	require.Equal(t, "c", events[0].Kind)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err = f.After(ctx, f.Last())
	require.ErrorIs(t, err, context.Canceled)
}

func TestAWatcherThatFellBehindIsTold(t *testing.T) {
	f := NewFeed()
	start := f.Last()
	for range kept + 1 {
		f.Publish("a", nil)
	}
	events, missed, err := f.After(t.Context(), start)
	require.NoError(t, err)
	require.True(t, missed)
	require.Len(t, events, kept)
	require.Equal(t, f.Last(), events[kept-1].ID)
}
