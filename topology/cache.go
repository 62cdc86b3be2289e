package topology

import (
	"reflect"
	"time"

	"gopkg.in/yaml.v3"
)

// Cache is a node's cache key: true, false, or a map that limits reuse.
type Cache struct {
	Off bool `yaml:"-"`
	// TTL is 0 for results that never expire.
	TTL    time.Duration `yaml:"ttl" min:"1ms" help:"how long a result may be reused"`
	Unless *Expr         `yaml:"unless" help:"an input for which this is true is done anew"`
}

func (d *decoder) cache(n *yaml.Node, at place) *Cache {
	c, on := new(Cache), true
	if n.Kind == yaml.MappingNode {
		d.object(n, reflect.ValueOf(c).Elem(), at)
	} else if d.expect(n, yaml.ScalarNode, at, "true, false or {ttl: 1h}") {
		d.value(n, reflect.ValueOf(&on).Elem(), at)
	}
	c.Off = !on
	return c
}

// Allows reports whether a step may be reused. An effect may only if the author has asked for that.
func (c *Cache) Allows(effect bool) bool { return c == nil && !effect || c != nil && !c.Off }
