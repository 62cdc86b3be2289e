package folder

import (
	"fmt"
	"time"

	"github.com/myelin/myelin/internal/base/outage"
)

// The least times between scans of an area that cannot be watched. A scan of a
// share is work for a server and a network too.
const (
	unwatchedPoll = 2 * time.Second
	remotePoll    = 5 * time.Second
)

// An area is a mount, or under the name "" the circuit's own folder. It is polled
// whole if a change in any of its folders may go unheard.
type area struct {
	name string
	// refused holds the folders that the system gave no watch. Each scan asks again.
	refused map[string]error
	// remote holds the folders on a share, and its kind.
	remote map[string]string
	// descriptors is how many its watches hold, or would if it were not tooLarge.
	descriptors int
	tooLarge    bool
}

// areaOf returns the area of a folder. The caller holds w.mu.
func (w *watcher) areaOf(folder string) *area {
	name := ""
	if m := w.tree.mountOf(folder); m != nil {
		name = m.Name
	}
	if w.areas[name] == nil {
		w.areas[name] = &area{name: name, refused: map[string]error{}, remote: map[string]string{}}
	}
	return w.areas[name]
}

// A poll is why an area is scanned often, and how often at most.
type poll struct {
	why   string
	every time.Duration
}

// A pastPoll is when an area's last poll began, and how long it took.
type pastPoll struct {
	began time.Time
	took  time.Duration
}

// left returns the time until the next poll. However large the area, polling takes a tenth of the time at most.
func (p poll) left(last pastPoll) time.Duration {
	return max(p.every, 10*last.took) - time.Since(last.began)
}

// polls returns those of the areas that need one, by name.
func (w *watcher) polls() map[string]poll {
	w.mu.Lock()
	defer w.mu.Unlock()
	polls := map[string]poll{}
	for name, a := range w.areas {
		if p := w.pollOf(a); p.why != "" {
			polls[name] = p
		}
	}
	return polls
}

func (w *watcher) pollOf(a *area) poll {
	if a.tooLarge {
		return poll{fmt.Sprintf("watching it would hold %d files open, and all watches together may hold %d; "+
			"to have it watched, raise `ulimit -n` and `sysctl kern.maxfilesperproc` and restart, or have fewer files in it", a.descriptors, w.budget), unwatchedPoll}
	}
	for _, err := range a.refused {
		return poll{fmt.Sprintf("the system gives it no more watches (%v); %s", err, outage.WatchesCure), unwatchedPoll}
	}
	for _, kind := range a.remote {
		return poll{"it is on a file system (" + kind + ") that may not report changes made elsewhere; the mount's `poll` sets how often it is scanned", remotePoll}
	}
	return poll{}
}

// dueUnwatched is [Tree.duePolls] for the areas that cannot be watched, and have no poll of their own.
func (t *Tree) dueUnwatched(past map[string]pastPoll) (due []string, next time.Duration) {
	next = slowScan
	for name, p := range t.watcher.polls() {
		if m := t.mountOf(name); m != nil && m.Poll > 0 {
			continue
		}
		if left := p.left(past[name]); left <= 0 {
			due = append(due, name)
		} else {
			next = min(next, left)
		}
	}
	return due, next
}

// Polled says why each mount that cannot be watched is scanned instead, by name.
// The circuit's own folder is ".".
func (t *Tree) Polled() map[string]string {
	polled := map[string]string{}
	for name, p := range t.watcher.polls() {
		polled[shownName(name)] = p.why
	}
	return polled
}

func shownName(area string) string {
	if area == "" {
		return "."
	}
	return area
}
