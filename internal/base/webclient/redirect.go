package webclient

import (
	"errors"
	"fmt"
	"net/http"
)

// MaxRedirects is how many redirects [FewRedirects] follows.
const MaxRedirects = 5

// NoRedirects makes a redirect the answer.
func NoRedirects(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// FewRedirects follows redirects to anywhere, and does not say where it came from.
func FewRedirects(next *http.Request, via []*http.Request) error {
	next.Header.Del("Referer") // the first URL may hold a secret
	if len(via) > MaxRedirects {
		return fmt.Errorf("it redirects more than %d times", MaxRedirects)
	}
	return nil
}

var errMalformed = errors.New("it redirects to an address that is not valid")

// redirectCheck refuses a redirect that is no URL. A client would quote it, and it tends
// to repeat the request's path and query, where a key may be.
type redirectCheck struct{ http.RoundTripper }

// RoundTrip implements [http.RoundTripper].
func (c redirectCheck) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := c.RoundTripper.RoundTrip(r)
	if err != nil || response.StatusCode/100 != 3 {
		return response, err
	}
	if _, err := r.URL.Parse(response.Header.Get("Location")); err != nil {
		_ = response.Body.Close() // nothing of it is read
		return nil, errMalformed
	}
	return response, nil
}
