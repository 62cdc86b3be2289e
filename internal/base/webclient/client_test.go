package webclient

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func get(r Rules, url string) (status int, err error) {
	response, err := r.Client().Get(url)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

func TestAPrivateAddressNeedsARule(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	_, err := get(Rules{}, server.URL)
	require.ErrorAs(t, err, new(*Refusal))
	for _, r := range []Rules{{AnyAddress: true}, {Allowed: Allowed{server.Listener.Addr().String()}}} {
		status, err := get(r, server.URL)
		require.NoError(t, err)
		assert.Equal(t, http.StatusNotFound, status)
		assert.Equal(t, r.AnyAddress, r.Transport().Proxy != nil)
	}
}

func TestRedirectRules(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		assert.Empty(t, r.Referer())
		w.Header().Set("Location", map[string]string{"/loop": "/loop", "/bad": "/%zz"}[r.URL.Path])
		w.WriteHeader(http.StatusFound)
	}))
	defer server.Close()

	_, err := get(Rules{AnyAddress: true, Redirect: FewRedirects}, server.URL+"/loop")
	require.ErrorContains(t, err, "it redirects more than 5 times")
	assert.EqualValues(t, 1+MaxRedirects, requests.Load())

	status, err := get(Rules{AnyAddress: true, Redirect: NoRedirects}, server.URL+"/loop")
	require.NoError(t, err)
	assert.Equal(t, http.StatusFound, status)

	_, err = get(Rules{AnyAddress: true}, server.URL+"/bad")
	assert.ErrorIs(t, err, errMalformed)
}
