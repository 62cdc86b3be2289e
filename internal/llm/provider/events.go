package provider

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

// readEvents decodes the data of each server-sent event, which is one line of
// JSON with every provider, and gives it to read. It ends at a failure, which a
// server may report in an event, in a field named error, or as bare JSON.
func readEvents[E any](stream io.Reader, r *reply, read func(E)) error {
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, longestLine)
	var bare []byte
	for lines.Scan() {
		field, data, _ := bytes.Cut(lines.Bytes(), []byte(":"))
		switch data = bytes.TrimSpace(data); string(field) {
		case "", "event", "id", "retry":
			continue
		case "error":
			return inStream(data)
		case "data":
		default:
			if len(bare) < maxErrorBody {
				bare = append(bare, lines.Bytes()...)
			}
			continue
		}
		if string(data) == "[DONE]" {
			return nil
		}
		if len(data) == 0 {
			continue
		}
		if reportsFailure(data) {
			return inStream(data)
		}
		var event E
		if err := json.Unmarshal(data, &event); err != nil {
			return errors.Join(lines.Err(), err)
		}
		read(event)
		if err := r.stop(); err != nil {
			return err
		}
	}
	if reportsFailure(bare) {
		return inStream(bare)
	}
	return lines.Err()
}
