package e2e_test

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/myelin/myelin/internal/dev/natstest"
)

func TestAHomeThatSleptKeepsItsWorkers(t *testing.T) {
	t.Parallel()
	job := holdJob(t, natstest.Start(t), "cat")
	home, running, worker := job.home, job.running, job.worker

	// Both sleep, as on one laptop, so no greeting is waiting when the home wakes.
	worker.signal(syscall.SIGSTOP)
	running.signal(syscall.SIGSTOP)
	time.Sleep(3 * time.Second) // longer than the patience
	running.signal(syscall.SIGCONT)
	worker.signal(syscall.SIGCONT)
	job.release()
	assert.Equal(t, "x", home.read("out/a"))
	assert.False(t, running.logged("a worker has gone"))
}
