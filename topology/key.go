package topology

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// A Key describes one key of the file, from the same tags that decode it.
type Key struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// List says that it takes one such value or a list of them, and Named a map of them.
	List     bool     `json:"list,omitempty"`
	Named    bool     `json:"named,omitempty"`
	Help     string   `json:"help"`
	Required bool     `json:"required,omitempty"`
	Default  string   `json:"default,omitempty"` // as YAML
	Choices  []string `json:"choices,omitempty"`
	Min      string   `json:"min,omitempty"`
	Max      string   `json:"max,omitempty"`
	Keys     []Key    `json:"keys,omitempty"` // of a KindMap
}

// A Kind is what a key's value is, in a word for authors.
type Kind string

// The kinds of value that a schema of the file treats apart.
const (
	KindAny      Kind = "anything"
	KindBool     Kind = "true or false"
	KindDuration Kind = "duration"
	KindInteger  Kind = "whole number"
	KindMap      Kind = "map"
	KindNumber   Kind = "number"
	KindSchema   Kind = "schema"
	KindTemplate Kind = "template"
)

// The other kinds.
const (
	kindEmit       Kind = "emit path"
	kindExpression Kind = "expression"
	kindFile       Kind = "file"
	kindModel      Kind = "model"
	kindPattern    Kind = "pattern"
	kindSize       Kind = "size"
	kindText       Kind = "text"
)

var kinds = map[reflect.Type]Kind{
	reflect.TypeFor[*yaml.Node](): KindAny, reflect.TypeFor[Values](): KindAny, reflect.TypeFor[*Cache](): KindAny,
	reflect.TypeFor[*Pattern](): kindPattern, reflect.TypeFor[*Emit](): kindEmit,
	reflect.TypeFor[*Expr](): kindExpression, reflect.TypeFor[*Template](): KindTemplate,
	reflect.TypeFor[ProjectFile](): kindFile, reflect.TypeFor[ModelName](): kindModel, reflect.TypeFor[MountName](): kindText,
	reflect.TypeFor[*Schema](): KindSchema, reflect.TypeFor[time.Duration](): KindDuration,
	reflect.TypeFor[Seconds](): KindNumber,
}

// FileKeys describes the top level of the file.
func FileKeys() []Key { return KeysOf(document{}) }

// NodeKeys describes the keys that every node has.
func NodeKeys() []Key { return KeysOf(nodeKeys{}) }

// AppKeys describes the keys that every app has.
func AppKeys() []Key { return KeysOf(appKeys{}) }

// KeysOf describes a struct that has the tags of a [Spec]'s Config.
func KeysOf(config any) []Key { return keysOf(reflect.TypeOf(config), nil) }

// UsesModel reports whether nodes of this type ask a model.
func (s Spec) UsesModel() bool {
	return s.Thinks || slices.ContainsFunc(KeysOf(s.Config), func(k Key) bool { return k.Kind == kindModel })
}

func keysOf(t reflect.Type, outer []reflect.Type) []Key {
	names, fields := fieldsOf(t)
	keys := make([]Key, len(fields))
	for i, f := range fields {
		keys[i] = Key{
			Name: names[i], Help: f.Tag.Get("help"), Required: f.Tag.Get("required") == "true", Default: f.Tag.Get("default"),
			Choices: strings.Fields(f.Tag.Get("enum")), Min: f.Tag.Get("min"), Max: f.Tag.Get("max"),
		}
		if keys[i].settle(f.Type, append(outer, t)); f.Tag.Get("unit") == "bytes" {
			keys[i].Kind = kindSize
		}
	}
	return keys
}

// settle gives up on a type that holds itself, and on a list of lists or of maps of names.
func (k *Key) settle(t reflect.Type, outer []reflect.Type) {
	if k.Kind = kinds[t]; k.Kind != "" {
		return
	}
	switch zero, nested := reflect.Zero(t), k.List || k.Named; {
	case t.Kind() == reflect.Pointer:
		k.settle(t.Elem(), outer)
	case (t.Kind() == reflect.Slice || t.Kind() == reflect.Map) && !nested:
		k.List, k.Named = t.Kind() == reflect.Slice, t.Kind() == reflect.Map
		k.settle(t.Elem(), outer)
	case t.Kind() == reflect.Struct && !slices.Contains(outer, t):
		k.Kind, k.Keys = KindMap, keysOf(t, outer)
	case t.Kind() == reflect.String:
		k.Kind = kindText
	case t.Kind() == reflect.Bool:
		k.Kind = KindBool
	case zero.CanInt():
		k.Kind = KindInteger
	case zero.CanFloat():
		k.Kind = KindNumber
	default:
		k.Kind = KindAny
	}
}
