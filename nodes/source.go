package nodes

import (
	"fmt"

	"github.com/myelin/myelin/topology"
)

// A Source is a template that an author gives in the topology, or in a file
// that is read afresh for each activation.
type Source struct {
	Inline *topology.Template
	File   topology.ProjectFile
}

// Check reports an error unless just one of the two is given, under key or key_file.
func (s Source) Check(key string) error {
	switch {
	case s.Inline != nil && s.File != "":
		return topology.KeyError(key+"_file", "both %s and %s_file are given; remove one", key, key)
	case s.Inline == nil && s.File == "":
		return topology.KeyError("config", "this node needs %s or %s_file under config:", key, key)
	}
	return nil
}

// Template returns the template, reading its file through read if it has one.
func (s Source) Template(read func(topology.ProjectFile) (topology.File, error)) (*topology.Template, error) {
	if s.Inline != nil {
		return s.Inline, nil
	}
	f, err := read(s.File)
	if err != nil {
		return nil, err
	}
	var t *topology.Template
	text, err := f.ReadText()
	if err == nil {
		t, err = topology.ParseTemplate(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.File, err)
	}
	return t, nil
}
