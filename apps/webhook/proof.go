package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// A proof is how a request shows that its sender knows a secret.
type proof struct {
	Secret    string `yaml:"secret" help:"shared with the other side; a route must have one"`
	Signature string `yaml:"signature" enum:"github standard stripe slack shopify" help:"how the secret signs the body; if absent, the secret itself is sent"`
	Header    string `yaml:"header" help:"the header of the secret or the signature, if not the usual one"`
}

func (p proof) secret() string { return strings.TrimSpace(p.Secret) }

// key is the secret as it is written, also where it starts with whsec_ as Stripe's do.
// Only Standard Webhooks decodes it.
func (p proof) key() ([]byte, error) {
	if p.Signature != standard {
		return []byte(p.secret()), nil
	}
	key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimPrefix(p.secret(), "whsec_"), "="))
	if err == nil && len(key) == 0 {
		err = errors.New("no key")
	}
	return key, err
}

// scheme is for a proof with a signature.
func (p proof) scheme() (s scheme, key []byte) {
	s = schemes[p.Signature]
	if p.Header != "" {
		s.headers = []headerNames{{signature: p.Header}}
	}
	key, _ = p.key() // check has passed it
	return s, key
}

// give adds the proof to a request's headers.
func (p proof) give(h http.Header, id string, body []byte, now time.Time) {
	switch {
	case p.secret() == "":
	case p.Signature != "":
		s, key := p.scheme()
		s.sign(h, key, id, body, now)
	case p.Header != "":
		h.Set(p.Header, p.secret())
	default:
		h.Set("Authorization", "Bearer "+p.secret())
	}
}

// verify says what a request lacks, in words that a stranger may read.
func (p proof) verify(h http.Header, body []byte, now time.Time) error {
	switch {
	case p.Signature != "":
		s, key := p.scheme()
		return s.verify(h, key, body, now)
	case p.Header != "":
		if !same(h.Get(p.Header), p.secret()) {
			return fmt.Errorf("%s is missing or wrong; send the route's secret in it", p.Header)
		}
		return nil
	}
	kind, token, _ := strings.Cut(h.Get("Authorization"), " ")
	if !strings.EqualFold(kind, "Bearer") || !same(strings.TrimSpace(token), p.secret()) {
		return errors.New("the secret is missing or wrong; send it as Authorization: Bearer SECRET")
	}
	return nil
}

// hint names the signature that a refused request has, if the route expects another.
func (p proof) hint(h http.Header) string {
	for _, kind := range slices.Sorted(maps.Keys(schemes)) {
		if kind != p.Signature && h.Get(schemes[kind].namesIn(h).signature) != "" {
			return ", or give the route signature: " + kind
		}
	}
	return ""
}

// same compares digests, so that its time does not tell even a secret's length.
func same(a, b string) bool {
	x, y := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return hmac.Equal(x[:], y[:])
}
