// Package diary is the app that keeps notes, in one Markdown file a day that a
// person may edit. It emits no events, and reads no meaning into an entry.
package diary

import (
	"context"

	"github.com/myelin/myelin/apps"
	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/base/durable"
	"github.com/myelin/myelin/internal/privacy/guest"
)

const name = "diary"

// Type is the diary app.
var Type = apps.Type[struct{}]{
	Name: name,
	Help: "Keeps a diary in data/apps/diary/, one Markdown file a day.",
	New:  func(_ struct{}, env apps.Env) (apps.App, error) { return &app{env: env}, nil },
}

type app struct{ env apps.Env }

// of returns the diary that a call reaches. Each audience has its own.
func (a *app) of(c tool.Call) *app {
	env := a.env
	env.Dir = guest.Dir(env.Dir, c.Audience)
	return &app{env}
}

func (a *app) Start(context.Context) error { return durable.Recover(a.env.Dir) }
func (*app) Tick(context.Context) error    { return nil }
func (*app) Stop(context.Context) error    { return nil }

func (a *app) Commands() []tool.Tool {
	return []tool.Tool{
		tool.Idempotent(tool.New(name+".write", "Writes a note in the diary.", a.write)),
		tool.ReadOnly(tool.New(name+".read", "Reads notes from the diary, newest first.", a.read)),
	}
}
