package bridge

import (
	"errors"
	"fmt"

	"github.com/myelin/myelin/circuit"
)

// ErrTooLarge marks the error for an event that is over limits.max_file.
var ErrTooLarge = errors.New("raise limits.max_file in topology.yaml")

// CheckSize reports an event whose file would be over limit bytes, and so reach no node.
func (e Event) CheckSize(limit int64) error {
	file, err := circuit.JSON(e.completed())
	if size := int64(len(file)); err == nil && size > limit {
		return fmt.Errorf("the event has %d bytes, and the limit is %d; send less, or %w", size, limit, ErrTooLarge)
	}
	return err
}

// CheckSize is [Event.CheckSize] with the spool's MaxFile, if it has one.
func (s *Spool) CheckSize(e Event) error {
	if s.MaxFile == nil {
		return nil
	}
	return e.CheckSize(s.MaxFile())
}
