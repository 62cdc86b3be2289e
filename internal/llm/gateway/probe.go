package gateway

import (
	"context"

	"github.com/myelin/myelin/internal/llm/provider"
)

// Probe says which model c resolves to on its first server, or returns the
// error that Chat would. It loads no model and spends no token.
func Probe(ctx context.Context, c Config, env func(string) (string, bool)) (name string, err error) {
	servers, err := c.connect(provider.New, env)
	if err != nil {
		return "", err
	}
	info, err := servers[0].Describe(ctx)
	if err == nil && info.CannotChat != nil {
		return "", info.CannotChat
	}
	return info.Name, hide(err, c.key(env))
}

// Pull fetches the model of c to its first server.
func Pull(ctx context.Context, c Config, env func(string) (string, bool), progress func(status string, done, total int64)) error {
	servers, err := c.connect(provider.New, env)
	if err != nil {
		return err
	}
	return hide(servers[0].Pull(ctx, progress), c.key(env))
}
