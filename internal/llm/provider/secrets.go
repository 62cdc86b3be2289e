package provider

import (
	"encoding/base64"
	"errors"
	"net/url"
	"regexp"
	"strings"

	"github.com/myelin/myelin/nodes/model"
)

const redacted = "[redacted]"

// Some proxies take the key as a part of the path, beside parts such as compatible-mode.
const shortestPathKey = 12

var plainWords = regexp.MustCompile(`^[a-z]+([-_][a-z]+)+$`)

// secrets are the spellings in which a server might echo a credential.
type secrets []string

func (s settings) secrets() secrets {
	var all secrets
	password, _ := s.address.url.User.Password()
	if password != "" {
		all = append(all, base64.StdEncoding.EncodeToString([]byte(s.address.url.User.Username()+":"+password)))
	}
	given := []string{s.key, password, s.address.url.RawQuery}
	for part := range strings.SplitSeq(s.address.url.Path, "/") {
		if len(part) >= shortestPathKey && !plainWords.MatchString(part) {
			given = append(given, part)
		}
	}
	for _, secret := range given {
		if secret != "" {
			all = append(all, secret, url.QueryEscape(secret), strings.ReplaceAll(secret, "/", "\\/"))
		}
	}
	return all
}

// masked is a key as OpenAI and DeepSeek quote it, with its ends showing.
var masked = regexp.MustCompile(`[\w-]*\*{4,}[\w-]*`)

func (s secrets) remove(text string) string {
	for _, secret := range s {
		if len(secret) >= 8 {
			text = strings.ReplaceAll(text, secret, redacted)
			continue
		}
		// Local servers take a stand-in such as "x", which is also a part of other words.
		word := regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(strings.ToValidUTF8(secret, "?")) + `($|\W)`)
		text = word.ReplaceAllString(text, "${1}"+redacted+"${2}")
	}
	return masked.ReplaceAllString(text, redacted)
}

// clean keeps the kind of err, and drops its causes, which hold the request.
func (s secrets) clean(err error) error {
	text := s.remove(err.Error())
	if e, ok := errors.AsType[*model.Unavailable](err); ok {
		cleaned := *e
		cleaned.Reason = text
		return &cleaned
	}
	if _, ok := errors.AsType[*model.Refused](err); ok {
		return &model.Refused{Reason: text}
	}
	return errors.New(text)
}
