package bridge_test

import (
	"context"
	"errors"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/myelin/myelin/bridge"
	"github.com/myelin/myelin/bridge/tool"
)

func TestLostRepliesAndLateVisitsRepeatNoCommand(t *testing.T) {
	home, err := bridge.OpenSpool(t.TempDir())
	require.NoError(t, err)
	porch, err := bridge.OpenSpool(t.TempDir())
	require.NoError(t, err)
	away, err := porch.Away(zerolog.Nop())
	require.NoError(t, err)

	tries := 0
	open := tool.New("door.open", "Opens at the second try.", func(context.Context, tool.Call, struct{}) (string, error) {
		if tries++; tries == 1 {
			return "", &tool.Pending{Reason: "jammed"}
		}
		return "open", nil
	})
	desk := porch.Desk("door", tool.Set{"door.open": open}, zerolog.Nop())
	standIn := home.Remote("door", open.Spec(), func() bool { return false })

	var visits []bridge.Visit
	lost := errors.New("the reply was lost")
	var result []byte
	for range 8 {
		result, _ = standIn.Call(t.Context(), tool.Call{Key: "k"})
		_, err = away.Borrow("door", func(v bridge.Visit) (bridge.Loan, error) {
			visits = append(visits, v)
			_, err := home.Lend(v)
			require.NoError(t, err)
			return bridge.Loan{}, lost
		})
		require.ErrorIs(t, err, lost)
		_, err = away.Borrow("door", home.Lend)
		require.NoError(t, err)
		for _, late := range visits {
			_, err = home.Lend(late)
			require.NoError(t, err)
		}
		_, err = desk.Serve(t.Context())
		require.NoError(t, err)
	}
	require.JSONEq(t, `"open"`, string(result))
	require.Equal(t, 2, tries)
}
