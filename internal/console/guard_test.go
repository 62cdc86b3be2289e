package console

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryRouteIsGuarded(t *testing.T) {
	s := serve(t, copier)
	cookie, _, _ := strings.Cut(s.ask(200, "POST /login", "").header.Get("Set-Cookie"), ";")
	_, value, _ := strings.Cut(cookie, "=")
	fill := strings.NewReplacer("{$}", "", "{id}", "1", "{file...}", "app.js")
	for _, r := range append(new(api).routes(), route{pattern: "GET /nothing"}, route{pattern: "DELETE /api/files"}) {
		line := fill.Replace(r.pattern)
		for _, host := range []string{"foreign.example", "localhost.foreign.example", "0.0.0.0"} {
			s.ask(403, line, "", "Host", host)
		}
		for _, origin := range []string{"https://foreign.example", "null", "http://127.0.0.1", "http://127.0.0.1:1", "http://home.example:1"} {
			s.ask(403, line, "", "Origin", origin)
		}
		if line == "GET /health" || line == "GET /login" {
			s.ask(200, line, "", "Authorization", "")
			continue
		}
		for _, wrong := range []string{"", "Bearer", "Bearer " + s.token[1:], "Basic " + s.token, "Bearer " + value} {
			s.ask(401, line, "", "Authorization", wrong)
		}
		status := 401
		if line == "GET /" || line == "GET /frame" || line == "GET /assets/app.js" {
			status = 200
		}
		s.ask(status, line, "", "Authorization", "", "Cookie", cookie)
	}
	s.ask(200, "GET /api/status", "", "Origin", s.URL())
	s.ask(200, "GET /api/status", "", "Host", "HOME.example:8443", "Origin", "https://home.example:8443")
	s.ask(200, "GET /api/status", "", "Origin", "https://other.example")
	s.ask(404, "GET /nothing", "")
	require.Equal(t, "GET", s.ask(405, "DELETE /api/files", "").header.Get("Allow"))
	require.Contains(t, s.ask(401, "GET /", "", "Authorization", "").text, "Sign in")
}

func TestNoPathLeavesTheCircuit(t *testing.T) {
	s := serve(t, `nodes: [{id: end, type: fanout, watch: "**/*.yaml", emit: "out/*.txt"}]`)
	for _, path := range []string{"../../topology.yaml", "/topology.yaml", s.dir + "/topology.yaml", `..\..\topology.yaml`, "in/../../a.yaml", ".myelin/a.yaml", "a\x00.yaml", ""} {
		for _, route := range []string{"why", "files/history", "files/content", "files/diff"} {
			s.ask(400, "GET /api/"+route+"?path="+url.QueryEscape(path), "")
		}
		s.upload(400, url.QueryEscape(path), "x")
	}
	s.ask(400, "GET /api/files?dir=..", "")
	s.ask(400, "POST /api/files/rollback", `{"path": "/topology.yaml", "version": 1}`)
	s.ask(400, "POST /api/events", `{"type": "a", "id": "../../x"}`)
	s.ask(400, "POST /api/agents/..%2Fx/messages", `{"text": "a"}`)
	s.ask(404, "GET /assets/..%2Fopenapi.yaml", "")
}

func TestNoRouteWritesRules(t *testing.T) {
	const topology = `
mounts: {all: {path: ., writable: true}, shelf: books}
nodes:
  - {id: copy, type: fanout, watch: ["all/**", "shelf/*", "in/**"], emit: out/, input_schema: shape.json}`
	s := serve(t, topology, "data/agents/ada/agent.md", "rules", "shape.json", "{}", "books/a", "a", "linked.md", "soul", "data/kernel/in/a", "{}")
	require.NoError(t, os.Symlink(filepath.Join(s.dir, "linked.md"), filepath.Join(s.dir, "data/agents/ada/soul.md")))
	require.NoError(t, os.Symlink(filepath.Join(s.dir, "data/agents"), filepath.Join(s.dir, "data/kernel/in/staff")))
	require.NoError(t, os.Symlink(filepath.Join(s.dir, "topology.yaml"), filepath.Join(s.dir, "alias")))
	for _, path := range []string{
		"all/topology.yaml", "all/Topology.YAML", "all/data/agents/ada/agent.md", "all/data/agents/new/agent.md", "all/data/state/token", "all/data/kernel/x",
		"all/shape.json", "all/linked.md", "all/alias", "all/books", "in/staff/ada/agent.md", "in/a/b", "shelf/a", "in/" + strings.Repeat("a", 300),
	} {
		s.upload(403, path, "{}")
		s.ask(403, "POST /api/files/rollback", `{"version": 1, "path": "`+path+`"}`)
	}
	s.upload(403, "unwatched/a", "{}")
	s.upload(202, "all/notes/a.json", "{}")
	s.idle()
	require.FileExists(t, filepath.Join(s.dir, "notes/a.json"))
	s.ask(404, "GET /api/files/content?path=all/data/state/token", "")
}

func TestBadInputIsRefusedWithItsCause(t *testing.T) {
	s := serve(t, "limits: {max_file: 1000}\n"+copier)
	for body, cause := range map[string]string{
		"": "nothing to send", "{": "line 1", `{"txt": "a"}`: "txt", `{"text": 3}`: "text cannot be a JSON number", "[]": "array", `{"payload": []}`: "payload",
	} {
		require.Contains(t, s.ask(400, "POST /api/events", body).doc["error"], cause)
	}
	s.ask(202, "POST /api/events", "\ufeff{\"text\": \"a\"}\r\n")
	s.ask(413, "POST /api/events", `{"text": "`+strings.Repeat("a", 1000)+`"}`)
	s.ask(413, "POST /api/errors/retry", strings.Repeat(" ", largestJSON+1))
	s.upload(413, "in/a", strings.Repeat("a", 1001))
	s.ask(404, "POST /api/agents/nobody/messages", `{"text": "a"}`)
	s.ask(404, "POST /api/errors/retry", `{"node": "cpy"}`)
	s.ask(400, "POST /api/errors/retry", `{"id": 0}`)
	s.ask(404, "POST /api/runs/0/cancel", "")
	s.ask(400, "GET /api/runs?after=x", "")
	s.ask(400, "GET /api/runs?limit=-1", "")
}
