package webhook

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	github   = "github"
	standard = "standard"

	githubHeader = "X-Hub-Signature-256"
	// window is how far a signed timestamp may be from the clock, either way.
	window = 5 * time.Minute
)

// A proof is how a request shows that its sender knows a secret.
type proof struct {
	Secret    string `yaml:"secret" help:"shared with the other side; a route must have one"`
	Signature string `yaml:"signature" enum:"github standard" help:"how the secret signs the body; if absent, the secret itself is sent"`
	Header    string `yaml:"header" help:"the header of the secret or the github signature, if not Authorization or X-Hub-Signature-256"`
}

func (p proof) secret() string { return strings.TrimSpace(p.Secret) }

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

func (p proof) mac(prefix string, body []byte) []byte {
	key, _ := p.key() // check has passed it
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(prefix))
	mac.Write(body)
	return mac.Sum(nil)
}

func (p proof) standardSignature(id, timestamp string, body []byte) string {
	return "v1," + base64.StdEncoding.EncodeToString(p.mac(id+"."+timestamp+".", body))
}

// give adds the proof to a request's headers.
func (p proof) give(h http.Header, id string, body []byte, now time.Time) {
	switch {
	case p.secret() == "":
	case p.Signature == github:
		h.Set(cmp.Or(p.Header, githubHeader), "sha256="+hex.EncodeToString(p.mac("", body)))
	case p.Signature == standard:
		timestamp := strconv.FormatInt(now.Unix(), 10)
		h.Set("Webhook-Id", id)
		h.Set("Webhook-Timestamp", timestamp)
		h.Set("Webhook-Signature", p.standardSignature(id, timestamp, body))
	case p.Header != "":
		h.Set(p.Header, p.secret())
	default:
		h.Set("Authorization", "Bearer "+p.secret())
	}
}

// verify says what a request lacks, in words that a stranger may read.
func (p proof) verify(h http.Header, body []byte, now time.Time) error {
	switch p.Signature {
	case github:
		header := cmp.Or(p.Header, githubHeader)
		// Others who follow GitHub leave the prefix out.
		given, err := hex.DecodeString(strings.TrimPrefix(h.Get(header), "sha256="))
		if err != nil || !hmac.Equal(given, p.mac("", body)) {
			return fmt.Errorf("%s is missing or wrong; sign the exact body with the route's secret", header)
		}
		return nil
	case standard:
		return p.verifyStandard(h, body, now)
	}
	if p.Header != "" {
		if !same(h.Get(p.Header), p.secret()) {
			return fmt.Errorf("%s is missing or wrong; send the route's secret in it", p.Header)
		}
		return nil
	}
	scheme, token, _ := strings.Cut(h.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") || !same(strings.TrimSpace(token), p.secret()) {
		return errors.New("the secret is missing or wrong; send it as Authorization: Bearer SECRET")
	}
	return nil
}

func (p proof) verifyStandard(h http.Header, body []byte, now time.Time) error {
	id, timestamp := h.Get("Webhook-Id"), h.Get("Webhook-Timestamp")
	want := p.standardSignature(id, timestamp, body)
	// A sender that is changing its secret signs with both.
	given := strings.Fields(strings.Join(h.Values("Webhook-Signature"), " "))
	if id == "" || !slices.ContainsFunc(given, func(signature string) bool { return same(signature, want) }) {
		return errors.New("webhook-id or webhook-signature is missing or wrong; sign ID.TIMESTAMP.BODY with the route's secret")
	}
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	if err != nil || seconds < now.Add(-window).Unix() || seconds > now.Add(window).Unix() {
		return fmt.Errorf("webhook-timestamp is not within %.0f minutes of now; send Unix seconds, and check both clocks", window.Minutes())
	}
	return nil
}

// same compares digests, so that its time does not tell even a secret's length.
func same(a, b string) bool {
	x, y := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return hmac.Equal(x[:], y[:])
}

// delivery returns the sender's name for a request, which a repeat shares.
func (p proof) delivery(h http.Header) string {
	if p.Signature == standard {
		return h.Get("Webhook-Id") // the only one that is signed
	}
	return cmp.Or(h.Get("X-GitHub-Delivery"), h.Get("Webhook-Id"), h.Get("Idempotency-Key"))
}
