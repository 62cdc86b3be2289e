package circuit

import (
	"fmt"
	"strings"
	"sync"

	"github.com/myelin/myelin/internal/base/wording"
	"github.com/myelin/myelin/internal/store/journal"
	"github.com/myelin/myelin/topology"
)

// errorFile is the content of errors/NODE/error_KEY.json.
type errorFile struct {
	Node     string `json:"node"`
	Path     string `json:"path"`
	Version  int64  `json:"version"`
	Error    string `json:"error"`
	Attempts int    `json:"attempts"`
}

// fail sets an input aside, and reports false if it was closed already. wakes says
// whether the error file is delivered.
func (c *Circuit) fail(tx *journal.Tx, w journal.Work, cause error, wakes bool) bool {
	w.State, w.Reason, w.Ended = journal.Failed, cause.Error(), c.now()
	if !tx.Close(w.Delivery) {
		return false
	}
	event := errorFile{Node: w.Node, Path: w.Path, Version: w.Input.Number, Error: w.Reason, Attempts: w.Attempts}
	c.noteSetAside(tx, event)
	if !isReport(w.Path) { // or a node that fails on errors would feed itself
		c.report(tx, reportPath(errorsFolder, w.Node, "error", w.Key), event, causedBy(w, journal.Write, journal.Content{}), wakes)
	}
	return true
}

// noticeFile is the content of notices/NODE/notice_KEY.json.
type noticeFile struct {
	Node     string `json:"node"`
	Path     string `json:"path"`
	Version  int64  `json:"version"`
	WaitsFor string `json:"waits_for"`
	Reason   string `json:"reason"`
}

// notify reports a wait that has just begun. A line is reported once, until its
// node has got some work done.
func (c *Circuit) notify(tx *journal.Tx, w journal.Work) {
	if w.Line != "" {
		name, episode := "notice of "+w.Node+" for "+w.Line, fmt.Sprint(w.WaitFor, tx.Counter(w.Node, doneCounter))
		if tx.Meta(name) == episode {
			return
		}
		tx.SetMeta(name, episode)
	}
	if !isReport(w.Path) {
		notice := noticeFile{Node: w.Node, Path: w.Path, Version: w.Input.Number, WaitsFor: w.WaitFor, Reason: w.Reason}
		c.report(tx, reportPath(noticesFolder, w.Node, "notice", w.Key), notice, causedBy(w, journal.Write, journal.Content{}), true)
	}
}

// refuse reports something that no node was given. version is 0 if it was not recorded.
func (c *Circuit) refuse(tx *journal.Tx, path string, version int64, cause error) {
	event := errorFile{Node: kernelName, Path: path, Version: version, Error: cause.Error()}
	c.noteSetAside(tx, event)
	if !isReport(path) {
		c.report(tx, refusalPath(path), event,
			journal.Version{Kind: journal.Write, Node: kernelName}, true)
	}
}

func refusalPath(path string) string {
	return reportPath(errorsFolder, kernelName, "error", strings.TrimSuffix(path, ".json"))
}

func (c *Circuit) noteSetAside(tx *journal.Tx, e errorFile) {
	tx.After(func() {
		c.setAside.Add(1)
		c.log.Error().Str("node", e.Node).Str("path", e.Path).Str("error", e.Error).Msg("set aside")
		if c.opts.OnSetAside != nil {
			c.opts.OnSetAside(e.Node, e.Path, e.Error)
		}
	})
}

func (c *Circuit) report(tx *journal.Tx, path string, doc any, v journal.Version, wakes bool) {
	content, err := JSON(doc)
	tx.Fail(err)
	v.Content = tx.Store(content)
	if v = c.write(tx, tx.File(path), v); wakes {
		c.deliver(tx, v)
	}
}

var reportNames = sync.OnceValue(func() map[string]*topology.Emit {
	names := map[string]*topology.Emit{}
	for _, kind := range []string{"error", "notice"} {
		names[kind], _ = topology.ParseEmit(kind + "_*.json") // both are valid
	}
	return names
})

func reportPath(folder, node, kind, key string) string {
	name, _ := reportNames()[kind].Path(topology.Target{Key: key}) // only a template field can fail
	return folder + node + "/" + name
}

// JSON encodes a value as the circuit's files have it: indented, with text as
// it was written, and with a last newline.
func JSON(v any) ([]byte, error) {
	text, err := wording.JSON(v)
	if err != nil {
		return nil, err
	}
	return wording.Indent(text)
}
