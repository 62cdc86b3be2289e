package routers

import (
	"context"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/nodes"
	"github.com/myelin/myelin/topology"
)

type template struct {
	Inline *topology.Template   `yaml:"template" help:"the text to render"`
	File   topology.ProjectFile `yaml:"template_file" is:"template" help:"a file of the project that holds it"`
	Append bool                 `yaml:"append" help:"add the text to the end of the file"`
}

var templateType = nodes.Type[template]{
	Name:     "template",
	Help:     "Renders a template for each file. Values are escaped in output to .html.",
	Portable: true,
	Pure:     true,
	Wire:     func(t *template, _ *topology.Node) error { return t.source().Check("template") },
	New:      func(t template, _ nodes.Env) (circuit.Node, error) { return t, nil },
}

func (t template) source() nodes.Source { return nodes.Source{Inline: t.Inline, File: t.File} }

func (t template) Activate(_ context.Context, in *circuit.Activation) ([]circuit.Update, error) {
	page, err := t.source().Template(in.ReadProject)
	if err != nil {
		return nil, err
	}
	var updates []circuit.Update
	for _, to := range in.Node.Emit {
		path, err := in.PathOf(circuit.Update{To: to})
		if err != nil {
			return nil, err
		}
		text, err := page.RenderFor(path, in.Scope())
		if err != nil {
			return nil, err
		}
		if text != "" || !t.Append {
			updates = append(updates, circuit.Update{To: to, Content: []byte(text), Append: t.Append})
		}
	}
	return updates, nil
}
