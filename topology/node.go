package topology

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"gopkg.in/yaml.v3"
)

// nodeKeys are the keys that every node has.
type nodeKeys struct {
	ID           string         `yaml:"id" required:"true" help:"a name of letters, digits, - and _"`
	Type         string         `yaml:"type" required:"true" help:"what the node does; myelin nodes lists the types"`
	Config       *yaml.Node     `yaml:"config" help:"the type's own keys"`
	Enabled      bool           `yaml:"enabled" default:"true" help:"false leaves the node out of the circuit"`
	Watch        []*Pattern     `yaml:"watch" help:"the files that wake the node"`
	Emit         []*Emit        `yaml:"emit" help:"the paths that the node writes"`
	When         *Expr          `yaml:"when" help:"a file for which this is false is skipped"`
	Concurrency  int            `yaml:"concurrency" default:"1" min:"1" max:"1024" help:"activations at once"`
	Priority     int            `yaml:"priority" default:"50" min:"0" max:"100" help:"who goes first for a scarce model"`
	Timeout      time.Duration  `yaml:"timeout" default:"10m" min:"1ms" help:"the limit for one attempt"`
	Retries      int            `yaml:"retries" default:"2" min:"0" help:"further attempts after a failure"`
	Quiet        *time.Duration `yaml:"quiet" help:"take only a file's newest version, once it has rested this long"`
	Mirror       bool           `yaml:"mirror" help:"when an input is deleted or renamed, delete what the node made from it"`
	Replace      bool           `yaml:"replace" help:"let a result replace that of another input with the same path, where both would be kept"`
	Cache        *Cache         `yaml:"cache" help:"reuse a result when all that it depended on is unchanged: true, false or {ttl: 1h}; on by default for model calls"`
	TokensPerDay int64          `yaml:"tokens_per_day" min:"0" help:"the node's own budget; 0 is none"`
	RunsOn       string         `yaml:"runs_on" help:"the label of the workers that run the node; concurrency is then 32 unless given"`
	InputSchema  *Schema        `yaml:"input_schema" help:"a JSON Schema that each input must meet"`
	OutputSchema *Schema        `yaml:"output_schema" help:"a JSON Schema that each output must meet"`
}

func (d *decoder) decodeNodes(sources []*yaml.Node) (nodes []*Node) {
	for _, src := range sources {
		before := d.errors
		n, enabled := d.node(src)
		if d.bounds != nil {
			d.bound(resolve(src), n, d.errors == before)
		}
		if n.ID != "" {
			at := locate(src, "id")
			if where := cmp.Or(d.ids[Fold(n.ID)], d.taken[Fold(n.ID)]); where != "" {
				d.fail(at, "id %q is already used %s (letter case is ignored); choose another", n.ID, where)
			} else {
				d.ids[Fold(n.ID)] = fmt.Sprintf("on line %d", at.Line)
			}
		}
		if enabled {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func (d *decoder) node(src *yaml.Node) (n *Node, enabled bool) {
	before := d.errors
	d.schemas, d.places, d.upstream = nil, map[any]*yaml.Node{}, nil
	if enabled := child(resolve(src), "enabled"); enabled != nil && strings.EqualFold(enabled.Value, "false") {
		defer func(commands []string) { d.commands = commands }(d.commands)
		d.commands = nil // its app may have been left out with it
	}
	var k nodeKeys
	d.object(src, reflect.ValueOf(&k).Elem(), place{name: "a node", misplaced: func(key string) string {
		if spec := specNamed(d.catalog.Nodes, locate(src, "type").Value); spec != nil && hasKey(spec.Config, key) {
			return "this key belongs under config:"
		}
		return ""
	}})
	n = &Node{
		ID: k.ID, Type: k.Type, Watch: k.Watch, Emit: k.Emit, When: k.When,
		Concurrency: k.Concurrency, Priority: k.Priority, Retries: k.Retries, Timeout: k.Timeout, Quiet: k.Quiet,
		InputSchema: k.InputSchema, OutputSchema: k.OutputSchema, Mirror: k.Mirror, Replace: k.Replace,
		Cache: k.Cache, TokensPerDay: k.TokensPerDay, RunsOn: k.RunsOn,
		source: src, places: d.places,
	}
	if n.ID != "" && d.bounds != nil {
		n.ID = d.bounds.Agent + "-" + n.ID
	}
	if n.ID != "" || d.errors == before {
		d.checkID(locate(src, "id"), n.ID)
	}
	if n.Type == "" && d.errors > before {
		return n, false
	}
	if d.bounds != nil && !slices.Contains(d.bounds.Types, n.Type) {
		d.fail(locate(src, "type"), "the type %q is not allowed here; choose from %s", n.Type, strings.Join(d.bounds.Types, ", "))
		return n, false
	}
	if n.Spec = d.findSpec(locate(src, "type"), d.catalog.Nodes, "type"); n.Spec == nil {
		return n, false
	}
	n.Config = d.config(n.Spec, k.Config, src, place{name: "the config of " + n.Type, misplaced: func(key string) string {
		if hasKey(k, key) {
			return "this key belongs beside id and type, not under config:"
		}
		return ""
	}})
	if d.errors > before { // Wire may trust its config, and what follows would only repeat the error
		return n, false
	}
	if d.placeNode(src, n); n.Spec.Wire != nil {
		d.wireError(src, n.Spec.Wire(n))
	}
	if d.errors == before {
		d.connect(src, n)
	}
	written, err := toJSON(new(decoder).plain(src)) // maps are encoded with sorted keys
	d.report(src, err)
	n.Definition = shortHash(written+string(d.schemas), 16)
	n.upstream = d.upstream
	return n, k.Enabled && d.errors == before
}

func hasKey(config any, key string) bool {
	keys, _ := fieldsOf(reflect.TypeOf(config))
	return slices.Contains(keys, key)
}

// checkID is strict because an id becomes the name of a folder.
func (d *decoder) checkID(at *yaml.Node, id string) {
	const longest = 128
	odd := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && r != '-' && r != '_'
	}
	switch {
	case id == "" || strings.ContainsFunc(id, odd) || len(id) > longest:
		d.fail(at, "id %.40q cannot name a folder; use only letters, digits, - and _, up to %d bytes", id, longest)
	case Fold(id) == "kernel" || Ignored(id):
		d.fail(at, "id %q is reserved; choose another", id)
	}
}

func (d *decoder) wireError(src *yaml.Node, err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, one := range joined.Unwrap() {
			d.wireError(src, one)
		}
	} else if keyed, ok := errors.AsType[*keyError](err); ok {
		d.report(locate(src, "config."+keyed.key, keyed.key), err)
	} else {
		d.report(src, err)
	}
}

// connect settles what the node watches and writes.
func (d *decoder) connect(src *yaml.Node, n *Node) {
	if n.Emit == nil {
		n.Emit = parseAll(d, src, n.Spec.Emit, ParseEmit)
	}
	if n.Spec.Ticks {
		if len(n.Emit) != 1 || !n.Emit[0].Fixed() {
			d.fail(locate(src, "emit"), "a %s writes one fixed path, with no star or field; write one like emit: %s/tick.json", n.Type, n.ID)
			return
		}
		tick := n.Emit[0].text
		if slices.ContainsFunc(n.Watch, func(p *Pattern) bool { return Fold(p.text) != Fold(tick) }) {
			d.fail(locate(src, "watch"), "a %s watches only its own tick, %s; remove watch", n.Type, tick)
		}
		n.Watch = parseAll(d, src, []string{tick}, ParsePattern)
	}
	if n.Watch == nil {
		n.Watch = parseAll(d, src, n.Spec.Watch, ParsePattern)
	}
	if len(n.Watch) == 0 {
		d.fail(locate(src, "watch"), `node %q watches nothing; add a line like watch: "inbox/*.json"`, n.ID)
	}
	if n.writes = n.Writes(); len(n.writes) == 0 && !n.Spec.Silent {
		d.fail(locate(src, "emit"), `node %q has nowhere to write; add a line like emit: "%s/*.json"`, n.ID, n.ID)
	}
}

func parseAll[T any](d *decoder, at *yaml.Node, texts []string, parse func(string) (T, error)) (out []T) {
	for _, text := range texts {
		if v, err := parse(text); err != nil {
			d.report(at, err)
		} else {
			out = append(out, v)
		}
	}
	return out
}

// locate returns the value at the first dotted path that src has, or else src.
func locate(src *yaml.Node, paths ...string) *yaml.Node {
	for _, path := range paths {
		n := src
		for key := range strings.SplitSeq(path, ".") {
			if n = child(n, key); n == nil {
				break
			}
		}
		if n != nil {
			return n
		}
	}
	return src
}

func child(n *yaml.Node, key string) *yaml.Node {
	if i, err := strconv.Atoi(key); err == nil && n.Kind == yaml.SequenceNode && 0 <= i && i < len(n.Content) {
		return resolve(n.Content[i])
	}
	if n.Kind == yaml.MappingNode {
		for _, e := range new(decoder).entries(n) {
			if e.key.Value == key {
				return e.value
			}
		}
	}
	return nil
}
