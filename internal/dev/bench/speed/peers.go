//go:build linux

package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

const (
	nodeRedVersion   = "4.1.18" // the last line that runs on Node.js 20
	langGraphVersion = "1.3.6"
	nodeRedName      = "Node-RED " + nodeRedVersion
	langGraphName    = "LangGraph " + langGraphVersion
)

var langGraphPackages = []string{
	"langgraph==" + langGraphVersion, "langgraph-checkpoint==4.4.2", "langgraph-checkpoint-sqlite==3.1.2",
	"langchain-core==1.9.6", "inotify-simple==2.0.1",
}

//go:embed langgraph_chain.py
var langGraphChain []byte

// cached gives a folder in the user's cache, which fill makes on first use.
func cached(name string, fill func(dir string) error) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "myelin", "bench", name)
	complete := filepath.Join(dir, ".complete")
	if _, err := os.Stat(complete); err == nil {
		return dir, nil
	}
	log.Printf("making %s, once", dir)
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)); err != nil {
		return "", err
	}
	if err := fill(dir); err != nil {
		return "", err
	}
	return dir, os.WriteFile(complete, nil, 0o644)
}

func execute(ctx context.Context, program string, args ...string) error {
	if out, err := exec.CommandContext(ctx, program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return nil
}

func langGraph(ctx context.Context) (contender, error) {
	venv, err := cached("langgraph-"+langGraphVersion, func(dir string) error {
		if err := execute(ctx, "python3", "-m", "venv", dir); err != nil {
			return err
		}
		return execute(ctx, filepath.Join(dir, "bin", "pip"), append([]string{"install", "--disable-pip-version-check"}, langGraphPackages...)...)
	})
	if err != nil {
		return contender{}, fmt.Errorf("LangGraph needs Python 3.10 or later with venv; or leave it out of -runtimes: %w", err)
	}
	return contender{name: langGraphName, single: 100, burst: 400, start: func(ctx context.Context, s site) (*process, error) {
		if err := os.WriteFile(filepath.Join(s.dir, "chain.py"), langGraphChain, 0o644); err != nil {
			return nil, err
		}
		cmd := exec.Command(filepath.Join(venv, "bin", "python"), append([]string{"chain.py"}, s.paths()...)...)
		cmd.Env = append(environmentWithout("LANGCHAIN_", "LANGSMITH_"), "LANGSMITH_TRACING=false")
		return launch(ctx, cmd, s.dir, "running")
	}}, nil
}

// With neither root it opens no port. Synchronous delivery saves a turn of the event loop on each wire.
const nodeRedSettings = `module.exports = {
  flowFile: "flows.json", credentialSecret: false,
  uiHost: "127.0.0.1", httpAdminRoot: false, httpNodeRoot: false,
  telemetry: {enabled: false, updateNotification: false},
  externalModules: {autoInstall: false},
  runtimeSyncDelivery: true,
};
`

func nodeRed(ctx context.Context) (contender, error) {
	prefix, err := cached("node-red-"+nodeRedVersion, func(dir string) error {
		return execute(ctx, "npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "node-red@"+nodeRedVersion)
	})
	if err != nil {
		return contender{}, fmt.Errorf("running Node-RED needs Node.js 18.5 or later with npm; or leave it out of -runtimes: %w", err)
	}
	// Its watch node holds each change for 200 ms, so a few single events say all, and a burst must be long.
	return contender{name: nodeRedName, single: 10, burst: 5000, start: func(ctx context.Context, s site) (*process, error) {
		flow, err := json.Marshal(nodeRedFlow(s.paths()))
		if err := errors.Join(err,
			os.WriteFile(filepath.Join(s.dir, "flows.json"), flow, 0o644),
			os.WriteFile(filepath.Join(s.dir, "settings.js"), []byte(nodeRedSettings), 0o644)); err != nil {
			return nil, err
		}
		cmd := exec.Command("node", filepath.Join(prefix, "node_modules", "node-red", "red.js"), "--no-telemetry", "--userDir", s.dir, "--settings", filepath.Join(s.dir, "settings.js"))
		cmd.Env = append(os.Environ(), "NODE_ENV=production", "LC_ALL=C") // the log is read in English
		p, err := launch(ctx, cmd, s.dir, "Started flows")
		if err == nil {
			time.Sleep(time.Second) // the watch begins later than the log says, and misses what came before
		}
		return p, err
	}}, nil
}

// nodeRedFlow watches once and passes the content along wires, so that only the
// first hop waits for the watcher. A file node writes one file at a time, so a
// switch deals the events among several chains by their last digit.
func nodeRedFlow(folders []string) []map[string]any {
	type fields = map[string]any
	flow := []fields{{"id": "tab", "type": "tab"}}
	add := func(id, kind string, f fields, outputs ...string) {
		wires := [][]string{}
		for _, to := range outputs {
			wires = append(wires, []string{to})
		}
		f["id"], f["type"], f["z"], f["wires"] = id, kind, "tab", wires
		f["x"], f["y"] = 0, 0 // without a place it would be a configuration node
		flow = append(flow, f)
	}
	const chains = 5
	var rules []fields
	var heads []string
	for c := range chains {
		digits := ""
		for d := c; d < 10; d += chains {
			digits += strconv.Itoa(d)
		}
		rules = append(rules, fields{"t": "regex", "v": "[" + digits + `]\.json$`})
		var next []string
		for hop := len(folders) - 1; hop > 0; hop-- {
			name, write := fmt.Sprintf("name-%d-%d", c, hop), fmt.Sprintf("write-%d-%d", c, hop)
			add(write, "file", fields{"filename": "filename", "filenameType": "msg", "overwriteFile": "true"}, next...)
			add(name, "change", fields{"rules": []fields{{
				"t": "change", "p": "filename", "pt": "msg", "from": folders[hop-1], "fromt": "str", "to": folders[hop], "tot": "str",
			}}}, write)
			next = []string{name}
		}
		heads = append(heads, next...)
	}
	add("watch", "watch", fields{"files": folders[0]}, "read")
	add("read", "file in", fields{"filename": "filename", "filenameType": "msg", "format": ""}, "deal")
	add("deal", "switch", fields{"property": "file", "propertyType": "msg", "checkall": "false", "rules": rules, "outputs": chains}, heads...)
	return flow
}
