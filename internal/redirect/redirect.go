// Package redirect keeps a request's URL out of the error for a broken redirect.
// It knows nothing of which redirects may be followed.
package redirect

import (
	"errors"
	"net/http"
)

var errMalformed = errors.New("it redirects to an address that is not valid")

// Checked refuses a redirect that is no URL. A client would quote it, and it tends
// to repeat the request's path and query, where a key may be.
type Checked struct{ http.RoundTripper }

// RoundTrip implements [http.RoundTripper].
func (c Checked) RoundTrip(r *http.Request) (*http.Response, error) {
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
