package chat

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// End returns the offset from which [Replies] gives only those yet to come. dir
// is the chat app's folder.
func End(dir string) (int64, error) {
	f, err := os.Open(filepath.Join(dir, repliesFile))
	if err != nil {
		return 0, unlessMissing(err)
	}
	defer func() { _ = f.Close() }()
	_, end, err := tail(f)
	return end, err
}

// Replies returns the replies after offset, and the offset to go on from. It
// leaves a line that is still being written for the next call, skips one that
// is not a reply, and starts over if the file has become shorter than offset.
func Replies(dir string, offset int64) (replies []Reply, next int64, err error) {
	f, err := os.Open(filepath.Join(dir, repliesFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, nil
	} else if err != nil {
		return nil, offset, err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil, offset, err
	}
	if offset > info.Size() {
		offset = 0
	}
	lines := bufio.NewReader(io.NewSectionReader(f, offset, info.Size()-offset))
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return replies, offset, nil
		} else if err != nil {
			return replies, offset, err
		}
		offset += int64(len(line))
		var reply Reply
		if json.Unmarshal(line, &reply) == nil && reply.Text != "" {
			replies = append(replies, reply)
		}
	}
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
