package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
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
	stripe   = "stripe"
	slack    = "slack"
	shopify  = "shopify"

	githubHeader = "X-Hub-Signature-256"
	// window is how far a signed timestamp may be from the clock, either way.
	window = 5 * time.Minute
)

// A scheme is one sender's way to sign a request with HMAC-SHA256.
type scheme struct {
	// headers are the sets of names that senders use. A post has the first.
	headers []headerNames
	// signs is the signed text, with the words ID and TIMESTAMP, and BODY last.
	signs string
	// label stands before a signature, which is in hex unless base64 is set.
	label         string
	labelOptional bool
	base64        bool
	// separator parts the signatures of a sender that is changing its secret, and signs with both.
	separator string
	// timestampLabel marks a timestamp that stands among the signatures.
	timestampLabel string
}

type headerNames struct{ signature, timestamp, id string }

var schemes = map[string]scheme{
	// Others who follow GitHub, such as Gitea and Linear, leave the label out.
	github: {headers: []headerNames{{signature: githubHeader}}, signs: "BODY", label: "sha256=", labelOptional: true},
	standard: {
		headers: []headerNames{{"webhook-signature", "webhook-timestamp", "webhook-id"}, {"svix-signature", "svix-timestamp", "svix-id"}},
		signs:   "ID.TIMESTAMP.BODY", label: "v1,", base64: true, separator: " ",
	},
	stripe:  {headers: []headerNames{{signature: "Stripe-Signature"}}, signs: "TIMESTAMP.BODY", label: "v1=", separator: ",", timestampLabel: "t="},
	slack:   {headers: []headerNames{{signature: "X-Slack-Signature", timestamp: "X-Slack-Request-Timestamp"}}, signs: "v0:TIMESTAMP:BODY", label: "v0="},
	shopify: {headers: []headerNames{{signature: "X-Shopify-Hmac-Sha256"}, {signature: "Shopify-Hmac-Sha256"}}, signs: "BODY", base64: true},
}

// namesIn returns the set of headers that a request is signed with, or else the first.
func (s scheme) namesIn(h http.Header) headerNames {
	for _, names := range s.headers {
		if h.Get(names.signature) != "" {
			return names
		}
	}
	return s.headers[0]
}

func (s scheme) sum(key []byte, id, timestamp string, body []byte) []byte {
	prefix := strings.NewReplacer("ID", id, "TIMESTAMP", timestamp, "BODY", "").Replace(s.signs)
	return mac(key, []byte(prefix), body)
}

func mac(key []byte, parts ...[]byte) []byte {
	m := hmac.New(sha256.New, key)
	for _, part := range parts {
		m.Write(part)
	}
	return m.Sum(nil)
}

func (s scheme) encode(sum []byte) string {
	if s.base64 {
		return s.label + base64.StdEncoding.EncodeToString(sum)
	}
	return s.label + hex.EncodeToString(sum)
}

func (s scheme) matches(signature string, sum []byte) bool {
	decode := hex.DecodeString
	if s.base64 {
		decode = base64.StdEncoding.DecodeString
	}
	text, labelled := strings.CutPrefix(signature, s.label)
	given, err := decode(text)
	return (labelled || s.labelOptional) && err == nil && hmac.Equal(given, sum)
}

func (s scheme) sign(h http.Header, key []byte, id string, body []byte, now time.Time) {
	names, timestamp := s.headers[0], strconv.FormatInt(now.Unix(), 10)
	signature := s.encode(s.sum(key, id, timestamp, body))
	if s.timestampLabel != "" {
		signature = s.timestampLabel + timestamp + s.separator + signature
	}
	for header, value := range map[string]string{names.signature: signature, names.timestamp: timestamp, names.id: id} {
		if header != "" {
			h.Set(header, value)
		}
	}
}

// read returns what a request offers as signatures, and its timestamp.
func (s scheme) read(h http.Header, names headerNames) (signatures []string, timestamp string) {
	if s.separator == "" {
		return h.Values(names.signature), h.Get(names.timestamp)
	}
	timestamp = h.Get(names.timestamp)
	for part := range strings.SplitSeq(strings.Join(h.Values(names.signature), s.separator), s.separator) {
		part = strings.TrimSpace(part)
		if seconds, found := strings.CutPrefix(part, s.timestampLabel); found && s.timestampLabel != "" {
			timestamp = seconds
		} else {
			signatures = append(signatures, part)
		}
	}
	return signatures, timestamp
}

func (s scheme) verify(h http.Header, key, body []byte, now time.Time) error {
	names := s.namesIn(h)
	id := h.Get(names.id)
	if names.id != "" && id == "" {
		return fmt.Errorf("%s is missing; send it with %s and %s", names.id, names.timestamp, names.signature)
	}
	signatures, timestamp := s.read(h, names)
	sum := s.sum(key, id, timestamp, body)
	if !slices.ContainsFunc(signatures, func(signature string) bool { return s.matches(signature, sum) }) {
		return fmt.Errorf("%s is missing or wrong; sign the exact %s with the route's secret", names.signature, s.signs)
	}
	if !strings.Contains(s.signs, "TIMESTAMP") {
		return nil
	}
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	if err != nil || seconds < now.Add(-window).Unix() || seconds > now.Add(window).Unix() {
		return fmt.Errorf("the signed timestamp is not within %.0f minutes of now; send Unix seconds, and check both clocks", window.Minutes())
	}
	return nil
}
