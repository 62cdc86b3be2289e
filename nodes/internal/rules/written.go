package rules

import "slices"

// Written returns the rules that a person has written or edited.
func (s Set) Written() Set {
	return slices.DeleteFunc(slices.Clone(s), func(r rule) bool { return r.learned })
}
