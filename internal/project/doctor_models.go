package project

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/myelin/myelin/internal/gateway"
	"github.com/myelin/myelin/nodes/model"
	"github.com/myelin/myelin/topology"
)

const probePatience = 3 * time.Second

func (e *exam) checkModels(ctx context.Context) {
	if e.outside {
		e.probe(ctx, model.Default, gateway.Config{})
		return
	} else if e.topology == nil {
		e.report(Doubtful, "mend "+TopologyFile+" first", "not checked")
		return
	}
	users := map[string][]string{}
	for _, n := range e.topology.Nodes {
		for _, name := range modelNames(reflect.ValueOf(n.Config)) {
			users[name] = append(users[name], n.ID)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(users)) {
		e.probe(ctx, name+" (for "+strings.Join(slices.Compact(users[name]), ", ")+")", gateway.Config(e.topology.Models[name]))
	}
	e.otherwiseOK("no node uses a model")
}

func (e *exam) probe(ctx context.Context, label string, config gateway.Config) {
	ctx, cancel := context.WithTimeout(ctx, probePatience)
	defer cancel()
	switch name, err := gateway.Probe(ctx, config, e.Env); {
	case err == nil:
		e.report(Healthy, "", "%s: %s is pulled, and its server answers", label, name)
	case ctx.Err() != nil:
		e.report(Broken, "restart `ollama serve`, or correct OLLAMA_HOST or the model's url", "%s: its server did not answer in %s", label, probePatience)
	default:
		e.report(Broken, "", "%s: %v", label, err)
	}
}

// modelNames finds the models in a node's config by their type, so that a node
// type from another program needs to declare nothing more.
func modelNames(v reflect.Value) (names []string) {
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[topology.ModelName]() && v.String() != "" {
			return []string{v.String()}
		}
	case reflect.Pointer, reflect.Interface:
		return modelNames(v.Elem())
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() || field.Anonymous {
				names = append(names, modelNames(value)...)
			}
		}
	case reflect.Slice, reflect.Map:
		for _, item := range v.Seq2() {
			names = append(names, modelNames(item)...)
		}
	}
	return names
}

// ModelOf returns the name under which to pull a node's model.
func (p *Project) ModelOf(node string) string {
	var pull string
	if t, _ := p.Load(); t != nil && t.Node(node) != nil {
		if names := modelNames(reflect.ValueOf(t.Node(node).Config)); len(names) > 0 {
			pull = t.Models[names[0]].Model
		}
	}
	named, _ := p.Env("MYELIN_MODEL")
	return cmp.Or(pull, named, gateway.Suggested)
}
