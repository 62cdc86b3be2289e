//go:build !linux

package sandbox

import (
	"context"
	"runtime"
)

func run(context.Context, Job) (Result, error) {
	return Result{}, &Unavailable{"code can be confined only on Linux, and this is " + runtime.GOOS, "run Myelin on Linux, in a virtual machine or in WSL 2"}
}
