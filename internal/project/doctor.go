package project

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/myelin/myelin/topology"
)

// Health is how a check came out.
type Health string

// The outcomes of a check.
const (
	Healthy  Health = "ok"
	Doubtful Health = "warning"
	Broken   Health = "error"
)

// A Diagnosis is one thing that a check found.
type Diagnosis struct {
	Name    string `json:"name"`
	Status  Health `json:"status"`
	Message string `json:"message"`
	// Cure is empty if none is needed, or the message has it.
	Cure string `json:"cure,omitempty"`
}

// A check looks at one side of a set-up, and changes nothing.
type check struct {
	name string
	run  func(*doctor, context.Context)
	// anywhere is set if it needs no project.
	anywhere bool
}

// checks are reported in this order.
var checks = []check{
	{name: "project", run: (*doctor).checkProject, anywhere: true},
	{name: "topology", run: (*doctor).checkTopology},
	{name: "settings", run: (*doctor).checkSettings, anywhere: true},
	{name: "model", run: (*doctor).checkModels, anywhere: true},
	{name: "folders", run: (*doctor).checkFolders},
	{name: "mount", run: (*doctor).checkMounts},
	{name: "program", run: (*doctor).checkPrograms},
	{name: "cluster", run: (*doctor).checkCluster},
	{name: "sandbox", run: (*doctor).checkSandbox},
	{name: "journal", run: (*doctor).checkJournal},
	{name: "stores", run: (*doctor).checkStores},
	{name: "processes", run: (*doctor).checkProcesses},
	{name: "work", run: (*doctor).checkWork},
	{name: "inotify", run: (*doctor).checkInotify},
	{name: "disk", run: (*doctor).checkDisk},
}

// A doctor is what the checks share.
type doctor struct {
	*Project
	// outside is set in a folder that is no project.
	outside   bool
	dotenvErr error
	// topology is nil if it is missing or has an error.
	topology *topology.Topology
	findings topology.Findings

	current string
	found   []Diagnosis
}

func newDoctor(dir string, kinds Kinds) *doctor {
	e := new(doctor)
	if e.Project, _ = Open(dir, kinds); e.Project != nil { // each error has a check of its own
		e.topology, e.findings = e.Load()
	} else {
		if abs, err := filepath.Abs(dir); err == nil {
			dir = abs
		}
		e.Project, e.outside = &Project{Dir: dir, kinds: kinds}, true
	}
	e.dotenvErr = e.readDotenv()
	return e
}

// Diagnose runs every check on dir, which need not hold a project.
func Diagnose(ctx context.Context, dir string, kinds Kinds) []Diagnosis {
	e := newDoctor(dir, kinds)
	for _, c := range checks {
		if e.current = c.name; c.anywhere || !e.outside {
			c.run(e, ctx)
		}
	}
	return e.found
}

func (e *doctor) report(status Health, cure, format string, args ...any) {
	e.found = append(e.found, Diagnosis{e.current, status, fmt.Sprintf(format, args...), cure})
}

// otherwiseOK reports good health, unless the check has found something.
func (e *doctor) otherwiseOK(format string, args ...any) {
	if len(e.found) == 0 || e.found[len(e.found)-1].Name != e.current {
		e.report(Healthy, "", format, args...)
	}
}

func (e *doctor) checkProject(context.Context) {
	if e.outside {
		e.report(Doubtful, "make a project with `myelin init`, or name one with -C DIR", "there is no %s in %s", TopologyFile, e.Dir)
	}
	e.otherwiseOK("%s", e.Dir)
}

func (e *doctor) checkTopology(context.Context) {
	for _, f := range e.findings {
		status := Broken
		if f.Warning {
			status = Doubtful
		}
		place := cmp.Or(f.File, TopologyFile)
		if f.Line > 0 {
			place += fmt.Sprintf(":%d:%d", f.Line, f.Column)
		}
		e.report(status, "", "%s: %s", place, f.Message)
	}
	e.otherwiseOK("%s has no mistakes", TopologyFile)
}

func (e *doctor) checkSettings(context.Context) {
	name, _ := e.Env("RUN_MODE")
	mode, modeErr := ParseMode(name)
	if modeErr != nil {
		modeErr = fmt.Errorf("RUN_MODE: %w", modeErr)
	}
	_, frameErr := e.interval("APP_FRAME_INTERVAL", 0)
	_, pollErr := e.interval("HEARTBEAT_INTERVAL", 0)
	for _, err := range []error{e.dotenvErr, modeErr, frameErr, pollErr} {
		if err != nil {
			e.report(Broken, "", "%v", err)
		}
	}
	e.otherwiseOK("the variables are valid, and the run mode is %s", mode)
}
