package e2e_test

import (
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/myelin/myelin/internal/cluster/natstest"
)

func TestAHomeThatSleptKeepsItsWorkers(t *testing.T) {
	t.Parallel()
	const nodes = `  - {id: slow, type: exec, runs_on: heavy, watch: "in/*", emit: "out/*",
      config: {command: [sh, -c, 'touch "$GATE/begun"; until [ -e "$GATE/open" ]; do sleep 0.05; done; cat']}}`
	s, gate := natstest.Start(t), newProject(t, "")
	gate.drop("shut", "")
	home, away := machine(t, s, nodes), machine(t, s, nodes)
	away.setenv("GATE", filepath.Dir(gate.path("shut")))
	worker := away.heavyWorker()
	home.drop("in/a", "x")
	running := home.start()
	gate.read("begun")

	// Both sleep, as on one laptop, so no greeting is waiting when the home wakes.
	worker.signal(syscall.SIGSTOP)
	running.signal(syscall.SIGSTOP)
	time.Sleep(3 * time.Second) // longer than the patience
	running.signal(syscall.SIGCONT)
	worker.signal(syscall.SIGCONT)
	gate.drop("open", "")
	assert.Equal(t, "x", home.read("out/a"))
	assert.False(t, running.logged("a worker has gone"))
}
