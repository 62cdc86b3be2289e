package circuit

import "context"

// Purger returns a function that takes all of the history so far to be old, and purges it.
func (c *Circuit) Purger() func() error {
	k := &retention{Circuit: c}
	return func() error {
		m := mark{Time: c.now()}
		err := c.tree.(interface{ Sync() error }).Sync()
		if err == nil {
			err = k.look(&m)
		}
		k.Marks = []mark{m}
		for range 3 {
			if err == nil {
				_, err = k.pass(context.Background())
			}
		}
		return err
	}
}
