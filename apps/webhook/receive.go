package webhook

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/myelin/myelin/apps"
	"github.com/myelin/myelin/bridge"
)

// A receiver answers the routes. Unlike the app, it runs on many goroutines.
type receiver struct {
	config
	env apps.Env
	// refusals is sampled, so that a stranger cannot fill the log.
	refusals zerolog.Logger
}

func newReceiver(c config, env apps.Env) *receiver {
	return &receiver{c, env, env.Log.Sample(&zerolog.BurstSampler{Burst: 10, Period: time.Minute})}
}

// A refusal is an answer other than 2xx. Its reason quotes nothing of the
// request, since it is logged.
type refusal struct {
	status int
	reason string
}

func (rc *receiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	route := strings.ToLower(strings.Trim(r.URL.Path, "/"))
	refused := rc.take(w, r, route)
	if refused == nil {
		return
	}
	if _, known := rc.Routes[route]; known {
		rc.refusals.Warn().Str("route", route).Int("status", refused.status).Str("reason", refused.reason).Msg("refused a webhook")
	}
	answer(w, refused.status, "error", refused.reason)
}

// take answers a request that it does not refuse, once its event is durable.
func (rc *receiver) take(w http.ResponseWriter, r *http.Request, route string) *refusal {
	rt, known := rc.Routes[route]
	if !known {
		return &refusal{http.StatusNotFound, "there is no such route; post to /NAME, with a name from apps.webhook.routes"}
	}
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return &refusal{http.StatusMethodNotAllowed, "a route takes only POST"}
	}
	raw, refused := rc.read(w, r)
	if refused != nil || rt.answerUnsignedCheck(w, r.Header, raw) {
		return refused
	}
	if err := rt.verify(r.Header, raw, rc.env.Clock.Now()); err != nil {
		return &refusal{http.StatusUnauthorized, err.Error() + rt.hint(r.Header)}
	}
	body, refused := bodyOf(r.Header, raw, rt.secret())
	if refused != nil || rt.answerSignedCheck(w, body) {
		return refused
	}
	event := bridge.Event{
		ID: eventID(route, rt.delivery(r.Header, body)), Type: name + "." + route,
		Summary: "Webhook: " + route, Payload: rt.payload(route, r.Header, body),
	}
	if err := rc.env.CheckSize(event); err != nil {
		return &refusal{http.StatusRequestEntityTooLarge, err.Error()}
	}
	if err := rc.env.Events.Emit(nil, event); err != nil {
		rc.env.Log.Error().Err(err).Str("route", route).Msg("cannot store a webhook; its sender is told to try again")
		w.Header().Set("Retry-After", "30")
		return &refusal{http.StatusServiceUnavailable, "the event cannot be stored; send it again later"}
	}
	rt.acknowledge(w, r.Header, event.ID)
	return nil
}

func (rc *receiver) read(w http.ResponseWriter, r *http.Request) ([]byte, *refusal) {
	tooLarge := &refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over %d bytes; send less, or raise apps.webhook.max_body", rc.MaxBody)}
	if r.ContentLength > rc.MaxBody {
		return nil, tooLarge
	}
	raw, err := io.ReadAll(http.MaxBytesReader(w, r.Body, rc.MaxBody))
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		return nil, tooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, &refusal{http.StatusRequestTimeout, fmt.Sprintf("the body did not arrive in %s; send it again, or raise apps.webhook.timeout", rc.Timeout)}
	case err != nil:
		return nil, &refusal{http.StatusBadRequest, "the body was cut off; send it again"}
	}
	return raw, nil
}
