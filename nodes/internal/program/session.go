package program

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sync"
	"time"

	"github.com/rs/zerolog"
)

const (
	// parting is how long a worker has to end by itself, once its stdin has.
	parting = 2 * time.Second
	// slowStart is when the log first says that a handshake is awaited.
	slowStart = 10 * time.Second
)

// A session is one life of a worker.
type session struct {
	process *process
	stdin   *os.File
	log     zerolog.Logger
	maxLine int

	// greeted is closed once terms is set, mute when stdout has ended, and over
	// once the process is done.
	greeted, mute, over chan struct{}
	terms               terms

	writing sync.Mutex

	mu      sync.Mutex
	pending map[string]chan reply
	retired bool // it takes no more requests
}

func (h Host) newSession(args []string) (*session, error) {
	stdinEnd, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdinEnd.Close()
	s := &session{
		stdin: stdin, log: h.Log.With().Str("program", args[0]).Logger(),
		// Escapes make a line longer than its text, and a handshake must fit under any limit.
		maxLine: 2*int(min(h.MaxOutput, math.MaxInt32/4)) + 1<<20,
		greeted: make(chan struct{}), mute: make(chan struct{}), over: make(chan struct{}),
		pending: map[string]chan reply{},
	}
	stderr := &lineLog{log: s.log}
	if s.process, err = h.start(launch{args: args, stdin: stdinEnd, read: s.read, stderr: stderr}); err != nil {
		stdin.Close()
		return nil, err
	}
	go func() {
		defer close(s.over)
		select {
		case <-s.process.done:
		case <-s.mute: // it can never reply again, even if it lives on
			s.dismiss()
		}
		stderr.flush()
		stdin.Close()
		if p := s.process; p.exit != nil || p.fault != nil {
			s.log.Warn().Err(cmp.Or(p.fault, p.killedFor, p.exit)).Msg("the worker ended; it is started again when it is needed")
		}
	}()
	return s, nil
}

func (s *session) read(stdout io.Reader) error {
	defer s.retire()
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, s.maxLine)
	for lines.Scan() {
		if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 {
			if err := s.take(line); err != nil {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return lasting(fmt.Errorf(`the worker was stopped, as it wrote a line of over %d bytes; make it reply with a "file", within max_file under limits`, s.maxLine))
	}
	close(s.mute)
	return nil
}

func (s *session) take(line []byte) (err error) {
	if s.terms.name == "" {
		if s.terms, err = parseHandshake(line); err != nil {
			return fmt.Errorf("the worker's first line, %.200q, is not a valid handshake: %w; make it begin with %s, and print all else to stderr",
				line, err, handshakeExample)
		}
		s.log.Info().Str("worker", s.terms.name).Msg("the worker is ready")
		close(s.greeted)
		return nil
	}
	var r reply
	if err = decodeLine(line, &r); err == nil {
		err = s.deliver(r)
	}
	if err != nil {
		return fmt.Errorf(`the worker %s wrote %.200q to stdout, which is not a reply: %w; stdout is only for lines like {"id": "ID", "text": "..."}, so print all else to stderr`,
			s.terms.name, line, err)
	}
	return nil
}

func (s *session) deliver(r reply) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	waiting, ok := s.pending[r.ID]
	if !ok {
		return fmt.Errorf("no open request has the id %q", r.ID)
	}
	delete(s.pending, r.ID)
	waiting <- r
	return nil
}

func (s *session) awaitHandshake(ctx context.Context) error {
	for slow := time.After(slowStart); ; {
		select {
		case <-s.greeted:
			return nil
		case <-s.over:
			return s.failure("before its handshake")
		case <-slow:
			s.log.Warn().Msg("the worker has sent no handshake yet; it must print " + handshakeExample + " first, and flush stdout")
		case <-ctx.Done():
			if closed(s.greeted) {
				return context.Cause(ctx)
			}
			s.kill(fmt.Errorf("%w; it had sent no handshake: make it print %s first, and flush stdout", killed(ctx, s.process.name), handshakeExample))
			return lasting(s.failure("before its handshake"))
		}
	}
}

// exchange sends a request's line, and waits for the reply with its id.
func (s *session) exchange(ctx context.Context, id string, line []byte) (reply, error) {
	answer := make(chan reply, 1)
	s.mu.Lock()
	retired := s.retired
	if !retired {
		s.pending[id] = answer
	}
	s.mu.Unlock()
	if retired {
		s.close()
		return reply{}, s.failure("before it was asked")
	}
	go s.send(line) // a worker that does not read must not outlast ctx
	var reason error
	select {
	case r := <-answer:
		return r, nil
	case <-s.over:
	case <-ctx.Done():
		reason = killed(ctx, "the worker "+s.terms.name)
		s.kill(reason)
	}
	if len(answer) > 0 { // it replied, and then ended
		return <-answer, nil
	}
	switch p := s.process; {
	case reason != nil:
		return reply{}, cutOff(p.withStderr(reason))
	case p.fault == nil && p.killedFor != nil:
		return reply{}, cutOff(p.withStderr(fmt.Errorf("its worker was ended before it replied: %w", p.killedFor)))
	case p.fault != nil && !errors.Is(p.fault, ErrLasting), s.unanswered() > 1: // of several requests, it failed on one at most
		return reply{}, cutOff(s.failure("before it replied"))
	}
	return reply{}, s.failure("before it replied")
}

func (s *session) send(line []byte) {
	s.writing.Lock()
	defer s.writing.Unlock()
	if _, err := s.stdin.Write(line); err != nil {
		s.close() // it has ended, or no longer listens
	}
}

func (s *session) unanswered() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.pending)
}

// failure says why a session that is over ended.
func (s *session) failure(when string) error {
	p := s.process
	if err := cmp.Or(p.fault, p.killedFor); err != nil {
		return p.withStderr(err)
	}
	return p.withStderr(fmt.Errorf("the worker %s ended %s: %w", cmp.Or(s.terms.name, p.name), when, cmp.Or(p.exit, errors.New("exit status 0"))))
}

func (s *session) usable() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.retired
}

func (s *session) retire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.retired = true
}

// kill and close return once the session is over.
func (s *session) kill(reason error) {
	s.retire()
	s.process.kill(reason)
	<-s.over
}

func (s *session) close() {
	s.dismiss()
	<-s.over
}

func (s *session) dismiss() {
	s.retire()
	s.stdin.Close()
	if !closedWithin(s.process.done, parting) {
		s.process.kill(errors.New("the worker was killed, because it ran on after its stdin or stdout was closed; make it exit then"))
		<-s.process.done
	}
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
