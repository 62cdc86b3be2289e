package circuit

import "github.com/myelin/myelin/internal/store/journal"

// Untrusted names the source of a stranger's words that the activation has met so
// far: in its input, in what it has read, or through [Activation.Distrust]. All
// that it writes is marked with the same, and so is whatever follows from that.
func (in *Activation) Untrusted() string { return in.attempt.untrusted() }

// Distrust says that the activation has met a stranger's words, from source. It
// does nothing if source is empty.
func (in *Activation) Distrust(source string) { in.attempt.distrust(source) }

func (a *attempt) distrust(source string) {
	if source != "" {
		a.distrusted.CompareAndSwap(nil, new(source))
	}
}

func (a *attempt) untrusted() string {
	if source := a.distrusted.Load(); source != nil {
		return *source
	}
	return ""
}

// Untrusted names the source of the stranger's words that a file may hold now, if any.
func (r *Reader) Untrusted(path string) (source string, err error) {
	err = r.read(func(v *journal.View) { source = v.Untrusted(v.Version(v.File(path).Head)) })
	return source, err
}
