package provider

import (
	"strings"
	"unicode"

	"github.com/myelin/myelin/nodes/model"
)

// A stream passes on an answer as it comes, but holds back what may yet prove
// to be reasoning, a tool call or the wrapping of JSON. Reasoning that has only
// a closing tag cannot be known in time, so the finished answer is what counts.
type stream struct {
	to       func(piece string)
	hasTools bool
	// start is where the answer begins in the content, once that is known.
	start   int
	started bool
	held    bool
	sent    strings.Builder
}

func newStream(req model.Request) *stream {
	return &stream{to: req.Stream, hasTools: len(req.Tools) > 0, held: req.Stream == nil || len(req.Schema) > 0}
}

func (s *stream) holdAll() { s.held = true }

// offer takes all the content so far.
func (s *stream) offer(content string) {
	if s.held || (!s.started && !s.findStart(content)) {
		return
	}
	s.send(strings.TrimRightFunc(content[s.start+s.sent.Len():], unicode.IsSpace))
}

func (s *stream) findStart(content string) bool {
	text := strings.TrimLeftFunc(content, unicode.IsSpace)
	if strings.HasPrefix(thinkOpen, text) {
		return false
	}
	if strings.HasPrefix(text, thinkOpen) {
		_, text, _ = strings.Cut(text, thinkClose)
		if text = strings.TrimLeftFunc(text, unicode.IsSpace); text == "" {
			return false
		}
	}
	if s.hasTools && strings.ContainsAny(text[:1], "{[<`") {
		s.held = true
		return false
	}
	s.start, s.started = len(content)-len(text), true
	return true
}

// end sends what was held back of the finished answer.
func (s *stream) end(text string) {
	if rest, ok := strings.CutPrefix(text, s.sent.String()); ok && s.to != nil {
		s.send(rest)
	}
}

func (s *stream) send(piece string) {
	if piece != "" {
		s.sent.WriteString(piece)
		s.to(piece)
	}
}
