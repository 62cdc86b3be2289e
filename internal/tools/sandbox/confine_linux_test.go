package sandbox

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInputOutputAndExit(t *testing.T) {
	job := shell(t, "cat; echo oops >&2; echo kept >note; exit 3")
	job.Input = "你好"
	assert.Equal(t, Result{Exit: 3, Stdout: "你好", Stderr: "oops\n"}, try(t, job))
	assert.FileExists(t, filepath.Join(job.Workspace, "note"))
}

func TestProjectCannotBeRead(t *testing.T) {
	for _, name := range []string{".env", "data/state/journal.db", "data/agents/other/agent.md"} {
		// A shown folder holds the project, as /usr would.
		outer := t.TempDir()
		secret := write(t, filepath.Join(outer, "project", name), "secret")
		write(t, filepath.Join(outer, "public"), "public")
		job := shell(t, "cat link")
		require.NoError(t, os.Symlink(secret, filepath.Join(job.Workspace, "link")))
		fails(t, job, "No such file")

		job.ReadOnly = []Mount{{outer, outer}}
		assert.Equal(t, "secret", succeeds(t, job))
		job.Hidden = []string{filepath.Join(outer, "project"), secret}
		fails(t, job, "No such file")
		job.Hidden = []string{secret}
		assert.Empty(t, try(t, job).Stdout)

		job.Args[1] = "cat " + outer + "/public"
		assert.Equal(t, "public", succeeds(t, job))
	}
}

func TestWritesOnlyInTheWorkspace(t *testing.T) {
	other := t.TempDir()
	job := shell(t, "")
	job.ReadOnly = []Mount{{other, "/shown"}}
	for _, path := range []string{"/shown/f", "../f", "/dev/f"} {
		job.Args[1] = "echo x >" + path
		fails(t, job, "Read-only")
	}
	job.Args[1] = fmt.Sprintf("mkdir -p %s && echo x >%[1]s/f", other)
	try(t, job) // at most it reaches the private /tmp
	assert.NoFileExists(t, other+"/f")
	unconfined(t, job)
	assert.FileExists(t, other+"/f")

	job.Args[1] = "test ! -e /tmp/f && echo x >/tmp/f && echo x >/workspace/f"
	succeeds(t, job)
	succeeds(t, job)
}

func TestNetworkOnlyIfGranted(t *testing.T) {
	listen := func(network, address string) net.Addr {
		l, err := net.Listen(network, address)
		require.NoError(t, err)
		t.Cleanup(func() { l.Close() })
		return l.Addr()
	}
	job := python(t, "")
	port := listen("tcp", "127.0.0.1:0").(*net.TCPAddr).Port
	abstract := listen("unix", fmt.Sprintf("@myelin-test-%d-%d", os.Getpid(), port)).String()[1:]
	shown := t.TempDir()
	listen("unix", shown+"/stream")
	datagrams, err := net.ListenPacket("unixgram", shown+"/datagram")
	require.NoError(t, err)
	defer datagrams.Close()
	job.ReadOnly = []Mount{{shown, "/shown"}}
	for connect, refusal := range map[string]string{
		fmt.Sprintf(`socket().connect(("127.0.0.1", %d))`, port):             "ConnectionRefusedError",
		fmt.Sprintf(`socket(AF_UNIX).connect(chr(0) + %q)`, abstract):        "PermissionError",
		`socket(AF_UNIX).connect("/shown/stream")`:                           "PermissionError",
		`socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b"x", "/shown/datagram")`: "PermissionError",
	} {
		job.Args[1], job.Network = "from socket import *; "+connect, false
		fails(t, job, refusal)
		job.Network = true
		succeeds(t, job)
	}
}

func TestOrdinaryProgramsWork(t *testing.T) {
	assert.Equal(t, "[1, 2]\n[1, 2]\n", succeeds(t, python(t, `import asyncio, multiprocessing, shutil, sqlite3
asyncio.run(asyncio.sleep(0))
sqlite3.connect("db").execute("create table t (x)")
shutil.copy2("db", "copy")
for method in "fork", "spawn":
    with multiprocessing.get_context(method).Pool(2) as pool: print(pool.map(abs, [-1, -2]))`)))
	assert.Equal(t, "hi\n", succeeds(t, node(t, "process.stdout.write(child_process.execSync('echo hi'))")))
}

func TestEnvironmentIsClean(t *testing.T) {
	t.Setenv("TEST_TOKEN", "hunter2")
	job := shell(t, "env; cat /proc/$$/environ")
	assert.Contains(t, unconfined(t, job), "hunter2")
	job.Args[1] += " /proc/1/environ"
	job.Env = []string{"GIVEN=yes"}
	out := try(t, job).Stdout
	assert.Contains(t, out, "GIVEN=yes")
	assert.NotContains(t, out, "hunter2")
}

func TestNoPrivileges(t *testing.T) {
	status := succeeds(t, shell(t, "cat /proc/self/status"))
	for _, line := range []string{"CapPrm:\t0000000000000000", "CapEff:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2"} {
		assert.Contains(t, status, line)
	}
	for _, code := range []string{"unshare -U true", fmt.Sprintf("kill -0 %d", os.Getpid())} {
		job := shell(t, code)
		assert.NotZero(t, try(t, job).Exit, code)
		unconfined(t, job)
	}
	job := python(t, "import os; os.memfd_create('uncounted')")
	fails(t, job, "not implemented")
	unconfined(t, job)
}

func TestRootLeavesNoSetuidFile(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root is restricted so")
	}
	for _, code := range []string{"open('f', 'w'); os.chmod('f', 0o4600)", "open('f', 'w'); os.remove('f'); os.open('f', os.O_CREAT, 0o4600)"} {
		job := python(t, "import os; "+code)
		setuid := func() bool {
			info, err := os.Stat(job.Workspace + "/f")
			return err == nil && info.Mode()&os.ModeSetuid != 0
		}
		try(t, job)
		assert.False(t, setuid())
		unconfined(t, job)
		assert.True(t, setuid())
	}
}

func TestShimLeadsToAnEnvironmentInTheProject(t *testing.T) {
	job, project := python(t, ""), t.TempDir()
	out, err := exec.Command(job.Interpreter.path, "-m", "venv", "--without-pip", project+"/.venv").CombinedOutput()
	require.NoError(t, err, "%s", out)
	packages, _ := filepath.Glob(project + "/.venv/lib/*/site-packages")
	write(t, packages[0]+"/mine.py", "print('mine')")
	secret := write(t, project+"/.env", "secret")
	shim := write(t, t.TempDir()+"/python3", "#!/bin/sh\nexec "+project+`/.venv/bin/python "$@"`)
	t.Setenv("PATH", filepath.Dir(shim)+":"+os.Getenv("PATH"))

	job = python(t, fmt.Sprintf("import mine, os; print(os.path.exists(%q))", secret))
	job.Hidden = []string{project}
	assert.Equal(t, "mine\nFalse\n", succeeds(t, job))
}

func TestNothingRunsWithoutConfinement(t *testing.T) {
	for said, cure := range map[string]string{
		"": "apt install bubblewrap",
		"No permissions to create a new namespace": "max_user_namespaces",
		"Unknown option --disable-userns":          "0.8",
	} {
		dir := t.TempDir()
		t.Setenv("PATH", dir)
		if said != "" {
			write(t, dir+"/bwrap", "#!/bin/sh\necho 'bwrap: "+said+"' >&2; exit 1")
		}
		var why *Unavailable
		require.ErrorAs(t, Check(t.Context()), &why)
		assert.Contains(t, why.Cure, cure)
		_, err := Run(t.Context(), Job{Interpreter: Shell, Args: []string{"-c", ": >" + dir + "/ran"}, Workspace: dir})
		require.ErrorAs(t, err, &why)
		assert.NoFileExists(t, dir+"/ran")
	}
}

func TestLongOutputKeepsItsEnds(t *testing.T) {
	out := succeeds(t, shell(t, "echo first; yes | head -c 5000000; echo last"))
	assert.Less(t, len(out), 2*keptAtEachEnd+50)
	assert.True(t, strings.HasPrefix(out, "first\n") && strings.HasSuffix(out, "last\n"))
	assert.Contains(t, out, fmt.Sprintf("[%d bytes left out]", 5000011-2*keptAtEachEnd))
}
