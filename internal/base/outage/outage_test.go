package outage_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"

	"github.com/myelin/myelin/internal/base/outage"
)

func TestOnlyTroubleWithFilesIsAnOutage(t *testing.T) {
	for err, want := range map[error]outage.Cause{
		fmt.Errorf("step: %w", &fs.PathError{Op: "write", Err: syscall.EDQUOT}): outage.Full,
		os.NewSyscallError("syncfs", syscall.ENOSPC):                            outage.Full,
		&os.LinkError{Op: "rename", Err: syscall.EROFS}:                         outage.ReadOnly,
		&fs.PathError{Op: "open", Err: syscall.EACCES}:                          outage.Forbidden,
		&fs.PathError{Op: "open", Err: syscall.ENOENT}:                          "",
		&fs.PathError{Op: "fork/exec", Err: syscall.EACCES}:                     "",
		os.NewSyscallError("bind", syscall.EACCES):                              "",
		nil: "",
	} {
		assert.Equal(t, want, outage.Of(err), err)
	}
}

func TestEachCauseIsLoggedOnceByAllWhoShareALog(t *testing.T) {
	var out strings.Builder
	log := outage.Remembering(zerolog.New(&out))
	part := outage.Remembering(log.With().Str("app", "chat").Logger())
	for i, l := range []zerolog.Logger{log, part, log} {
		assert.True(t, outage.Report(l, outage.Mark(fmt.Errorf("file %d", i), outage.Full)))
		assert.False(t, outage.Report(l, errors.New("the caller's own")))
	}
	assert.True(t, outage.Report(part, outage.Mark(errors.New("file"), outage.ReadOnly)))
	assert.Equal(t, 2, strings.Count(out.String(), "\n"))
	assert.Equal(t, []string{string(outage.Full), string(outage.ReadOnly)}, outage.Standing(log))
}
