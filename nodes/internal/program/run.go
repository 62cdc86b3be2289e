package program

import (
	"context"
	"fmt"
	"io"
	"os"
)

// Run runs a program for one input, and returns its stdout.
func (h Host) Run(ctx context.Context, args []string, r Request) ([]byte, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	dir, err := h.newScratch()
	if err != nil {
		return nil, err
	}
	defer h.remove(dir)
	path, err := saveInput(dir, r.Input)
	if err != nil {
		return nil, err
	}
	// Unlike a pipe, a file needs no feeding, and does not mind being left unread.
	stdin, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer stdin.Close()

	var output []byte
	p, err := h.start(launch{
		args: args, stdin: stdin,
		environ: []string{"MYELIN_PATH=" + path, "MYELIN_KEY=" + r.Input.Key, "MYELIN_ID=" + r.ID},
		read: func(stdout io.Reader) error {
			output, _ = io.ReadAll(io.LimitReader(stdout, h.MaxOutput)) // it fails only when the pipe is given up on
			if more, _ := stdout.Read(make([]byte, 1)); more > 0 {
				return fmt.Errorf("%s was stopped: %w", args[0], h.tooLarge(args[0]))
			}
			return nil
		},
	})
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { p.kill(killed(ctx, p.name)) })()
	<-p.done
	switch {
	case p.fault != nil:
		return nil, p.withStderr(p.fault)
	case p.exit != nil && p.killedFor != nil:
		return nil, cutOff(p.withStderr(p.killedFor))
	case p.exit != nil:
		return nil, p.withStderr(fmt.Errorf("%s failed: %w", p.name, p.exit))
	}
	if said := p.stderr.String(); said != "" {
		h.Log.Debug().Str("program", p.name).Str("stderr", said).Msg("the program wrote to stderr")
	}
	return output, nil
}

func killed(ctx context.Context, name string) error {
	if cause := context.Cause(ctx); cause != context.Canceled { //nolint:errorlint // only the bare error says nothing
		return fmt.Errorf("%s was killed: %w", name, cause)
	}
	return fmt.Errorf("%s was killed, because its work was stopped or cancelled", name)
}
