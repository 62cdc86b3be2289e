//go:build linux

package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"syscall"
)

// floor is the least that a runtime which loses nothing must do: append each
// batch to a log, sync that, and then write and rename each hop's file. It
// keeps no queues and no history, and never syncs an output. Its arguments are
// the inbox and each hop's folder. It returns only on an error.
func floor(folders []string) error {
	if len(folders) < 2 {
		return errors.New("usage: speed floor INBOX HOP [HOP...]")
	}
	inbox, hops := folders[0], folders[1:]
	journal, err := os.Create("floor.log")
	if err != nil {
		return err
	}
	w, err := newWatch(inbox, finished)
	if err != nil {
		return err
	}
	log.Print("running")
	taken := map[string]bool{} // an overflow lists old files again
	for {
		batch, err := w.next()
		if err != nil {
			return err
		}
		var names []string
		var contents [][]byte
		var record []byte
		for _, c := range batch {
			if taken[c.name] {
				continue
			}
			content, err := os.ReadFile(filepath.Join(inbox, c.name))
			if err != nil {
				return err
			}
			taken[c.name] = true
			names, contents, record = append(names, c.name), append(contents, content), append(record, content...)
		}
		if _, err := journal.Write(record); err != nil {
			return err
		}
		if err := syscall.Fdatasync(int(journal.Fd())); err != nil {
			return err
		}
		for i, name := range names {
			for _, hop := range hops {
				if err := os.WriteFile("floor.tmp", contents[i], 0o644); err != nil {
					return err
				}
				if err := syscall.Rename("floor.tmp", filepath.Join(hop, name)); err != nil { // os.Rename would add a stat
					return err
				}
			}
		}
	}
}
