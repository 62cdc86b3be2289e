package agentdir

func (f *folder) skills() ([]Skill, error)         { return nil, nil }
func (f *folder) checklist(Hours) ([]Check, error) { return nil, nil }

// Compose gives a skill's dependencies, and then itself.
func (a *Agent) Compose(name string) ([]Skill, error) { return nil, nil }
