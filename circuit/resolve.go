package circuit

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/myelin/myelin/internal/store/folder"
	"github.com/myelin/myelin/internal/store/journal"
	"github.com/myelin/myelin/topology"
)

// A write is an update that has a path and is ready to be committed.
type write struct {
	path string
	// spare is the path to use if another input's output already has the first.
	spare   string
	keyed   bool // its name holds the input's key
	kind    journal.Kind
	content journal.Content
	tick    bool
	over    int64 // the version that a deletion is for
	resend  bool  // it is no file, but a retry
}

// badOutput is the error for a file that breaks the node's output_schema.
type badOutput struct{ error }

func (a *attempt) resolve(in *Activation, updates []Update) ([]write, error) {
	writes := make([]write, len(updates))
	for i, u := range updates {
		var err error
		if writes[i], err = a.resolveOne(in, u); err != nil {
			return nil, err
		}
	}
	return writes, nil
}

func (a *attempt) resolveOne(in *Activation, u Update) (w write, err error) {
	switch {
	case u.resend:
		return write{resend: true}, nil
	case u.discard:
		return a.erasure(a.work.Input)
	case u.note != "":
		w = write{path: u.note, kind: journal.Write}
		w.content, err = a.runner.journal.Store(u.Content)
		return w, err
	}
	if !declares(a.node.writes, u.To) {
		return w, Permanent(fmt.Errorf("the node type %s wrote to %v, which is not one of this node's emits", a.node.Type, u.To))
	}
	w = write{kind: journal.Write, tick: u.Tick}
	if u.Append {
		w.kind = journal.Append
	}
	if w.path, err = in.PathOf(u); err != nil {
		return w, err
	}
	if err := a.runner.wiring.Load().writable(w.path); err != nil {
		return w, Permanent(err)
	}
	if w.keyed = u.To.Keyed(); w.keyed && u.Key == "" || !w.keyed && !u.To.Fixed() && !in.shares(u) {
		if w.spare, err = u.To.Path(in.target(u, in.Input.Path)); err != nil {
			return w, err
		}
	}
	if size, limit := int64(len(u.Content)), a.runner.limits().MaxFile; size > limit {
		return w, Permanent(folder.TooLarge(w.path, size, limit))
	}
	// A file that is only forwarded, as by `otherwise`, is not the node's output.
	if len(a.node.Emit) == 0 || declares(a.node.Emit, u.To) {
		if err := conforms(topology.File{Path: w.path, Content: u.Content, Encoding: in.Input.Encoding}, a.node.OutputSchema); err != nil {
			return w, badOutput{fmt.Errorf("%s would break the output_schema: %w", w.path, err)}
		}
	}
	// An edit that is already there came first, and takes its place in the history
	// first. If it cannot be taken now, the folder still does not overwrite it.
	if a.within == nil {
		_ = a.runner.tree.Refresh(a.ctx, w.path, !u.Append && w.path != in.Input.Path)
	} else if u.Append || !(journal.Content{Size: int64(len(u.Content))}).IsInline() || !a.runner.tree.Vacant(w.path) {
		return w, errNotInline
	}
	w.content, err = a.runner.journal.Store(u.Content)
	return w, err
}

func declares(emits []*topology.Emit, to *topology.Emit) bool {
	return to != nil && slices.ContainsFunc(emits, func(e *topology.Emit) bool { return e.String() == to.String() })
}

// PathOf returns the path that an update will have, unless another input's
// output is there already.
func (in *Activation) PathOf(u Update) (string, error) {
	p, err := u.To.Path(in.target(u, ""))
	if err != nil {
		return "", fmt.Errorf("emit %q: %w", u.To, err)
	}
	return p, nil
}

func (in *Activation) target(u Update, clash string) topology.Target {
	return topology.Target{
		Key: cmp.Or(u.Key, in.Input.Key), Name: cmp.Or(u.Name, path.Base(in.Input.Path)), Part: u.Part, Scope: in.Scope(), Clash: clash,
		Exact: !u.To.Keyed() && in.shares(u),
	}
}

// shares reports whether the inputs that give one path are meant to write one file.
func (in *Activation) shares(u Update) bool { return u.Append || in.Node.Replace }
