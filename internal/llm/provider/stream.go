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
	// start is the earliest place in the content at which the answer can begin,
	// and seen how much of the content has been offered.
	start, seen int
	// reasoned is set once the reasoning has closed, and started once the answer has begun.
	reasoned, started bool
	held              bool
	sent              strings.Builder
}

func newStream(req model.Request) *stream {
	return &stream{to: req.Stream, hasTools: len(req.Tools) > 0, held: req.Stream == nil || len(req.Schema) > 0}
}

func (s *stream) holdAll() { s.held = true }

// offer takes all the content so far. It looks at little but what is new, or a
// long answer would take the square of its length.
func (s *stream) offer(content string) {
	defer func() { s.seen = len(content) }()
	if s.held || strings.TrimSpace(content[s.seen:]) == "" || (!s.started && !s.findStart(content)) {
		return
	}
	s.send(strings.TrimRightFunc(content[s.start+s.sent.Len():], unicode.IsSpace))
}

func (s *stream) findStart(content string) bool {
	text := strings.TrimLeftFunc(content[s.start:], unicode.IsSpace)
	s.start = len(content) - len(text)
	if text == "" || !s.reasoned && strings.HasPrefix(thinkOpen, text) {
		return false
	}
	if !s.reasoned && strings.HasPrefix(text, thinkOpen) {
		_, text, s.reasoned = strings.Cut(content[max(s.start, s.seen-len(thinkClose)):], thinkClose)
		if s.reasoned {
			s.start = len(content) - len(text)
		}
		return s.reasoned && s.findStart(content)
	}
	if s.hasTools && strings.ContainsAny(text[:1], "{[<`") {
		s.held = true
		return false
	}
	s.started = true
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
