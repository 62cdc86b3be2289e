package topology

// Sketch returns the tree with each template as it is written, so that its shape
// can be judged before anything is rendered. The zero Values gives nil.
func (v Values) Sketch() any {
	tree, _ := mapLeaves(v.tree, func(leaf any) (any, error) { // this visit never fails
		if t, ok := leaf.(*Template); ok {
			return t.String(), nil
		}
		return leaf, nil
	})
	return tree
}
