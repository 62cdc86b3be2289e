package web

import (
	"encoding/base64"
	"net/url"
	"strconv"
	"strings"

	"github.com/myelin/myelin/internal/base/wording"
	"github.com/myelin/myelin/topology"
)

// A secret is a token that no model may see, though a server may echo it.
type secret string

func (s secret) hide(text string) string {
	if s == "" {
		return text
	}
	token, quoted := string(s), strconv.Quote(string(s))
	for _, form := range []string{
		token, quoted[1 : len(quoted)-1], strings.ReplaceAll(token, "/", `\/`),
		url.QueryEscape(token), url.PathEscape(token), base64.RawStdEncoding.EncodeToString([]byte(token)),
	} {
		text = strings.ReplaceAll(text, form, "[token]")
	}
	return text
}

// hideInBody writes JSON afresh first, since any character of the token may have been escaped.
func (s secret) hideInBody(body []byte) string {
	var doc any
	if topology.DecodeJSON(body, &doc) != nil {
		return s.hide(string(wording.WithoutBOM(body)))
	}
	text, _ := wording.JSON(doc) // it has just been JSON
	return s.hide(string(text))
}
