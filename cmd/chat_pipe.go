package cmd

import (
	"bufio"
	"io"
)

// A pipe is a chat's input when no person types it.
type pipe struct{ in io.Reader }

// readLines takes lines of any length, and a last one with no newline.
func (p pipe) readLines(each func(string)) error {
	lines := bufio.NewReader(p.in)
	for {
		line, err := lines.ReadString('\n')
		if each(line); err != nil {
			return err
		}
	}
}
