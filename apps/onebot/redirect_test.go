package onebot

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"
)

func TestARedirectThatIsNoURLIsNotRepeated(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", "/100%/moved"+r.URL.RequestURI())
		w.WriteHeader(http.StatusFound)
	}))
	defer server.Close()
	_, err := dial(t.Context(), "ws://"+server.Listener.Addr().String()+"/?access_token=hush", "", time.Minute, zerolog.Nop())
	require.ErrorContains(t, err, "redirects to an address that is not valid")
	require.NotContains(t, err.Error(), "hush")
}
