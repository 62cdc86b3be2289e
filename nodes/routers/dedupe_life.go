package routers

import "time"

// NoteLife lets the kernel drop the note of a value that is held back no longer.
func (d dedupe) NoteLife() time.Duration { return d.For }
