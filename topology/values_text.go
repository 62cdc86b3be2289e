package topology

// Texts returns each of the templates as its author wrote it.
func (v Values) Texts() (texts []string) {
	_, _ = mapLeaves(v.tree, func(leaf any) (any, error) { // only this function could fail it
		if t, ok := leaf.(*Template); ok {
			texts = append(texts, t.String())
		}
		return leaf, nil
	})
	return texts
}
