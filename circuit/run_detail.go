package circuit

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/myelin/myelin/internal/store/journal"
	"github.com/myelin/myelin/topology"
)

// A RunDetail is a root, and all that was made of it, contents included.
type RunDetail struct {
	Root RunFile
	// Files are what its activations wrote, in order, apart from the kernel's reports.
	Files []RunFile
	// Steps are those of the activations that have ended.
	Steps    []RunStep
	Failures []Failure
	// Ended is when the last of its work did, and Open is set if there is more.
	Ended time.Time
	Open  bool
}

// A RunFile is one version. Of an append, Content is what was added.
type RunFile struct {
	VersionInfo
	Path    string
	Content []byte
	Deletes bool
}

// A RunStep is a step, and the node that took it.
type RunStep struct {
	StepRecord
	Node   string
	Effect bool
}

func runFile(v *journal.View, of journal.Version) RunFile {
	return RunFile{versionInfo(of), of.Path, v.Load(of.Content), of.Kind == journal.Delete}
}

func runDetail(v *journal.View, root int64) RunDetail {
	t := RunDetail{Root: runFile(v, v.Version(root))}
	var written []journal.Version
	var ended int64
	nodes := map[int64]string{}
	for _, d := range v.Under(root) {
		if d.State.Open() {
			t.Open = true
			continue
		}
		if nodes[d.ID], ended = d.Node, max(ended, d.Ended); d.State == journal.Failed {
			t.Failures = append(t.Failures, Failure{Node: d.Node, Path: d.Path, Error: d.Reason})
		}
		written = append(written, v.WrittenBy(d.ID)...)
	}
	slices.SortFunc(written, func(a, b journal.Version) int { return cmp.Compare(a.ID, b.ID) })
	for _, out := range written {
		if isProduct(out) {
			t.Files = append(t.Files, runFile(v, out))
		}
	}
	for _, s := range v.StepsUnder(root) {
		if node, ok := nodes[s.Delivery]; ok {
			t.Steps = append(t.Steps, RunStep{stepRecord(v, s), node, s.Effect})
		}
	}
	t.Ended = time.Unix(0, ended)
	return t
}

// RunDetail returns the root behind a file with all that was made of it, and the other files of the
// circuit that its activations read, each as it was first read.
func (r *Reader) RunDetail(path string) (t RunDetail, read []topology.File, err error) {
	err = r.readFile(path, func(v *journal.View, head journal.Version) {
		t = runDetail(v, head.Root)
		first := map[string]journal.Version{}
		for _, d := range v.Under(head.Root) {
			for _, seen := range parsePins(d.Pins).versions(v) {
				if _, known := first[seen.Path]; !known {
					first[seen.Path] = seen
				}
			}
		}
		for _, path := range slices.Sorted(maps.Keys(first)) {
			if seen := first[path]; seen.Root != head.Root && seen.Kind != journal.Delete && !isPrivate(path) {
				read = append(read, topology.File{Path: path, Content: v.Whole(seen)})
			}
		}
	})
	return t, read, err
}

// versions returns all that the pins stand for.
func (p pins) versions(v *journal.View) (seen []journal.Version) {
	for _, id := range p.Reads {
		seen = append(seen, v.Version(id))
	}
	for glob, asOf := range p.Globs {
		pattern, _ := topology.ParsePattern(glob) // it was pinned, so it parses
		for row := range v.Files(pattern.Prefix()) {
			if pattern.Match(row.Path) {
				seen = append(seen, v.VersionAt(row.Path, asOf))
			}
		}
	}
	return seen
}

// Preset writes a file as if it had long been there: no node is woken by it.
func (c *Circuit) Preset(path string, data []byte) error {
	content, err := c.journal.Store(data)
	if err = cmp.Or(topology.CheckPath(path), err); err != nil {
		return err
	}
	return c.journal.Write(func(tx *journal.Tx) {
		c.write(tx, tx.File(path), journal.Version{Kind: journal.Write, Content: content})
	})
}
