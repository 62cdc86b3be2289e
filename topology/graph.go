package topology

import (
	"slices"
	"strings"
)

// An Edge says that a file which From can write matches a watch of To.
type Edge struct {
	From    string `json:"from"`
	To      string `json:"to"`
	Pattern string `json:"pattern"`
}

// Edges returns every edge, in the file order of From and then of To. A node
// has an edge to itself only if it ticks.
func (t *Topology) Edges() []Edge {
	edges := []Edge{}
	for _, from := range t.Nodes {
		var written shapes
		for _, e := range from.Writes() {
			written = append(written, e.shapes...)
		}
		for _, to := range t.Nodes {
			if to == from && (to.Spec == nil || !to.Spec.Ticks) {
				continue
			}
			first := len(edges)
			for _, watch := range to.Watch {
				if !written.reach(watch.shapes) {
					continue
				}
				if e := (Edge{from.ID, to.ID, watch.text}); !slices.Contains(edges[first:], e) {
					edges = append(edges, e)
				}
			}
		}
	}
	return edges
}

// Reaches reports whether the emit can write a file that p matches.
func (e *Emit) Reaches(p *Pattern) bool { return e.shapes.reach(p.shapes) }

// Overlaps reports whether some file matches both patterns.
func (p *Pattern) Overlaps(other *Pattern) bool {
	return slices.ContainsFunc(p.shapes, func(a *shape) bool {
		return slices.ContainsFunc(other.shapes, func(b *shape) bool { return endsAgree(a, b) && intersect(a.steps, b.steps) })
	})
}

// Enters reports whether the pattern can match a file under this top folder.
func (p *Pattern) Enters(folder string) bool {
	var steps []step
	for _, r := range Fold(folder) + "/" {
		steps = append(steps, step{chars: charset{r, r}})
	}
	return p.Overlaps(&Pattern{shapes: shapes{shapeOf(append(steps, step{chars: anyChar(), repeat: true}))}})
}

func (ss shapes) reach(watched shapes) bool {
	for _, a := range ss {
		for _, b := range watched {
			if endsAgree(a, b) && !kernelOwns(b.head) && intersect(a.steps, b.steps) {
				return true
			}
		}
	}
	return false
}

// endsAgree settles nearly every pair without a search.
func endsAgree(a, b *shape) bool {
	return (strings.HasPrefix(a.head, b.head) || strings.HasPrefix(b.head, a.head)) &&
		(strings.HasSuffix(a.tail, b.tail) || strings.HasSuffix(b.tail, a.tail))
}

// intersect reports whether some path fits both, by walking the two automata
// in step. A state is twice a step's index, plus one once that step has taken
// a character, because a "**/" that has begun may no longer skip its slash.
func intersect(a, b []step) bool {
	width := 2*len(b) + 1
	seen := make([]bool, (2*len(a)+1)*width)
	var visit func(x, y int) bool
	visit = func(x, y int) bool {
		if seen[x*width+y] {
			return false
		}
		seen[x*width+y] = true
		i, j := x/2, y/2
		if i == len(a) && j == len(b) {
			return true
		}
		if i < len(a) && a[i].repeat && (visit(2*i+2, y) || a[i].folders && x%2 == 0 && visit(2*i+4, y)) {
			return true
		}
		if j < len(b) && b[j].repeat && (visit(x, 2*j+2) || b[j].folders && y%2 == 0 && visit(x, 2*j+4)) {
			return true
		}
		return i < len(a) && j < len(b) && a[i].chars.meets(b[j].chars) && visit(advance(a, i), advance(b, j))
	}
	return visit(0, 0)
}

func advance(steps []step, i int) int {
	if steps[i].repeat {
		return 2*i + 1
	}
	return 2*i + 2
}
