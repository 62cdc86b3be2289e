// Package topology turns topology.yaml into a checked Topology. It owns specs,
// patterns, emit paths, expressions, templates and schemas.
//
// It runs nothing, and must not know any node type, any app or the kernel: a
// Catalog tells it what exists. Whatever it compiles is safe for concurrent use.
package topology

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// A Topology is a checked topology.yaml. It is not changed after loading.
type Topology struct {
	Models map[string]Model // empty when the file has no models key
	Apps   []App
	Mounts []Mount
	Limits Limits
	// MCPServers are by name.
	MCPServers map[string]MCPServer
	Web        Web
	Nodes      []*Node // the enabled ones, in file order
	Source     []byte  // the file that it was read from

	// Commands are those that its apps offer and the built-in ones, sorted. It is nil if they are not known.
	Commands []string
	// Partial marks a [Draft] from which something was left out for its errors.
	Partial bool
}

// Node returns the enabled node with this id, or nil.
func (t *Topology) Node(id string) *Node {
	for _, n := range t.Nodes {
		if n.ID == id {
			return n
		}
	}
	return nil
}

// An App is one entry under apps. Config has the type of its Spec's Config.
type App struct {
	Name   string
	Config any
	// Untrusted says that its events may hold a stranger's words.
	Untrusted bool
}

// Limits bound the whole circuit.
type Limits struct {
	MaxDepth   int           `yaml:"max_depth" default:"64" min:"1" help:"the most hops from a root"`
	MaxRepeats int           `yaml:"max_repeats" default:"1000" min:"1" help:"the most looping activations under one root"`
	MaxFile    int64         `yaml:"max_file" default:"64MB" min:"1" unit:"bytes" help:"the largest file that is taken"`
	Settle     time.Duration `yaml:"settle" default:"200ms" help:"how long an outside file must rest before it is taken"`
	Keep       time.Duration `yaml:"keep" default:"30d" help:"how long history is kept"`
}

// DefaultLimits returns the limits of a file that sets none.
func DefaultLimits() Limits {
	var l Limits
	new(decoder).object(emptyAt(fileStart()), reflect.ValueOf(&l).Elem(), place{})
	return l
}

// A Node is one checked entry under nodes.
type Node struct {
	ID, Type string
	Spec     *Spec
	Config   any // a value of Spec.Config's type, with defaults

	Watch []*Pattern
	Emit  []*Emit // the emit key, or the type's default
	When  *Expr

	Concurrency, Priority, Retries int
	Timeout                        time.Duration
	Quiet                          *time.Duration // nil when not given

	InputSchema, OutputSchema *Schema
	Mirror                    bool
	Cache                     *Cache // nil when not given
	TokensPerDay              int64

	// Gathering and SeesDeletions are for a type's Wire to set. With the second,
	// the node is also woken when a file that it watches is deleted.
	Gathering     Gathering
	SeesDeletions bool

	// Backlog is for Wire too. It has the node given the files that were there before it.
	Backlog bool

	// Agent names the agent on whose behalf the node calls tools, if any, and
	// Payers the other nodes whose budgets its tokens also count against.
	Agent  string
	Payers []Payer
	// Within, if set, holds the only files that the node may read.
	Within []*Pattern

	// LastRounds is also for Wire to set: it holds the emits that a chain stops
	// taking, each with the last round in which it can be written.
	LastRounds map[*Emit]int

	// Definition is a short hash of what the author wrote for this node, and of
	// the schema files it names. It is blind to comments, layout, key order and position.
	Definition string

	writes   []*Emit
	source   *yaml.Node
	places   map[any]*yaml.Node // where each *Pattern and *Emit was written
	upstream []mention
}

// A Payer is a node, and its budget.
type Payer struct {
	Node         string
	TokensPerDay int64
}

// Gathering says whether a node is woken for many files together, and for which.
type Gathering int

// The ways in which a node is given its files.
const (
	OneByOne Gathering = iota
	ByRoot             // once for each root that can reach it
	ByBatch            // once for all that have come since the last time
)

// Writes returns all that the node may write: Emit, and every *Emit in Config.
func (n *Node) Writes() []*Emit {
	if n.writes != nil {
		return n.writes
	}
	return slices.Clip(collectEmits(slices.Clone(n.Emit), reflect.ValueOf(n.Config), 0))
}

// Match returns the first watch that matches path.
func (n *Node) Match(path string) (p *Pattern, ok bool) {
	folded := Fold(path)
	for _, p := range n.Watch {
		if p.shapes.find(folded) != nil {
			return p, true
		}
	}
	return nil, false
}

// A Spec describes a node type or an app.
type Spec struct {
	Name, Help string

	// Config is the zero value of a struct. Its fields have the tags
	// `yaml:"name" help:"one line"`, and may have `default:"YAML text"`,
	// `required:"true"`, `enum:"a b c"`, `min:"0"` and `max:"100"`.
	// `is:"command"` marks a tool, `is:"tools"` a tool or a pattern such as
	// alarm.*, `is:"upstream"` the id of a node
	// earlier in the chain, and `is:"template"` a ProjectFile that holds one.
	Config any

	Watch, Emit []string // defaults

	Ticks      bool // woken by its own writes: its watch is its emit, one fixed path
	Background bool // only carried for the kernel
	Silent     bool // may have no emit at all
	Deletes    bool // deletes the files that it watches
	Answers    bool // decides what is done about an event, so two would answer twice
	Untrusted  bool // of an app: its events are untrusted unless the author says otherwise

	// Pace, if set, says how much work a node with this config can cause.
	Pace func(config any) Pace
	// Inspect, if set, finds faults in the circuit's files that the node depends
	// on. They may be mended while it runs, so only `check` asks.
	Inspect func(config any, in Inspection) Findings

	// Wire, if set, checks the config as a whole, and may set n.Watch and n.Emit
	// or replace n.Config. It is called once the node has decoded without
	// errors, and before the default Watch and Emit are applied.
	Wire func(n *Node) error
}

// A Pace bounds the work that a node causes. The zero value stands for one file
// to each emit for each input.
type Pace struct {
	// Ticks is the most that a timer gives in a day.
	Ticks float64
	// Acts, if set, gives the most inputs that the node acts on, of so many in a day.
	Acts func(inputs float64) float64
	// Parts is the most files that one input gives each emit. It may be infinite.
	Parts float64
	// Chooses says that an input goes to only one of the emits.
	Chooses bool
}

// An Inspection is what a type's Inspect may know of a project.
type Inspection struct {
	Commands []string // as in [Topology]
	// Read returns one of the circuit's files, and its name in the project.
	Read func(path string) (content []byte, name string, err error)
}

// A Catalog is what a topology may name.
type Catalog struct {
	Nodes, Apps []Spec
	DefaultApps []string                    // used when there is no apps key
	Env         func(string) (string, bool) // for ${VAR}; nil is an empty environment
	CheckModel  func(Model) error           // if set, judges each entry under models
	// Commands, if set, returns the commands that these apps offer.
	Commands func([]App) ([]string, error)
	// Tools are the commands that need no app.
	Tools []string
}

// KeyError returns an error for Wire whose finding is placed at that key of
// the config or the node. A nested key is dotted, as in "cases.0.when".
func KeyError(key, format string, args ...any) error {
	return &keyError{key: key, error: fmt.Errorf(format, args...)}
}

type keyError struct {
	error
	key string
}

func (e *keyError) Unwrap() error { return e.error }

// collectEmits looks at the finished config, since Wire may have replaced what was decoded.
func collectEmits(found []*Emit, v reflect.Value, depth int) []*Emit {
	const deepest = 32 // ends a walk round a cycle of pointers
	if !v.IsValid() || depth > deepest {
		return found
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if v.Type() != reflect.TypeFor[*Emit]() {
			return collectEmits(found, v.Elem(), depth+1)
		}
		e := v.Interface().(*Emit)
		if e != nil && !slices.ContainsFunc(found, func(o *Emit) bool { return o.text == e.text }) {
			found = append(found, e)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if f := v.Type().Field(i); f.IsExported() || f.Anonymous && f.Type.Kind() == reflect.Struct {
				found = collectEmits(found, v.Field(i), depth+1)
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			found = collectEmits(found, v.Index(i), depth+1)
		}
	case reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, k := range keys {
			found = collectEmits(found, v.MapIndex(k), depth+1)
		}
	}
	return found
}
