package provider

import (
	"context"
	"errors"

	"github.com/myelin/myelin/nodes/model"
)

// controlText is an input that no working server refuses.
const controlText = "Say OK."

// An unexplained failure may be the fault of the input or of the server, and
// has an error for each case. No list of servers' messages could be complete.
// Where there was no input, it is the server's.
type unexplained struct{ ifInput, ifServer error }

func (u *unexplained) Error() string { return u.ifServer.Error() }
func (u *unexplained) Unwrap() error { return u.ifServer }

// blame settles a failure by the error of a control call: a server that fails
// that too is at fault, so the work waits and the input is not set aside.
func (s *server) blame(open *unexplained, p profile, controlErr error) error {
	if controlErr != nil {
		if down, ok := errors.AsType[*model.Unavailable](s.protocol.explain(controlErr, p, 0)); ok {
			return down
		}
	}
	return open.ifInput
}

// controlChat goes as far as the failed call did: to the first piece, or to the
// end. It keeps the limit on output, because a model that reasons may refuse a low one.
func (s *server) controlChat(ctx context.Context, failed *call, toTheEnd bool) (model.Answer, error) {
	c := &call{profile: failed.profile, quirks: failed.quirks, maxOutput: s.outputLimit(failed.profile),
		messages: []model.Message{{Role: model.User, Text: controlText}}}
	r := &reply{stream: newStream(model.Request{}), firstPieceOnly: !toTheEnd}
	err := s.ask(ctx, c, r)
	if errors.Is(err, errHeardEnough) {
		err = nil
	}
	return r.spent(c), err
}
