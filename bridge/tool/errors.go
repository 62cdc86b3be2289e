package tool

import (
	"errors"
	"fmt"
	"time"
)

// Pending says that there is no result yet. Ask again later, with the same key.
type Pending struct {
	// Reason completes "it waits because ...", with the cure if there is one.
	Reason string
	// Down is set when nothing is serving the tool.
	Down    bool
	RetryIn time.Duration
}

func (p *Pending) Error() string { return p.Reason }

// A Failure says that the call ran, or was refused, and failed.
type Failure struct {
	Message string
	// Untrusted names the source of a stranger's words in the message, if any.
	Untrusted string
	// Retry says whether the very same call could yet succeed.
	Retry Retry
	// RetryIn is the pause that the service asked for, if any.
	RetryIn time.Duration
}

// Retry says what could come of repeating a call that failed.
type Retry string

const (
	// RetryNever is for a mistake in the call itself.
	RetryNever Retry = ""
	// RetryByHand is for a fault of a service that a person must mend or look into first.
	RetryByHand Retry = "by_hand"
	// RetrySoon is for a fault that may pass, where a repeat with the same key is safe.
	RetrySoon Retry = "soon"
)

func (f *Failure) Error() string { return f.Message }

// Failf returns a [*Failure].
func Failf(format string, args ...any) error { return &Failure{Message: fmt.Sprintf(format, args...)} }

// ErrOutcomeUnknown marks a call that was cut off, and may or may not have had
// its effect.
var ErrOutcomeUnknown = errors.New("outcome unknown")
