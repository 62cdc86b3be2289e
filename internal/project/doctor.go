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
	run  func(*exam, context.Context)
	// anywhere is set if it needs no project.
	anywhere bool
}

// checks are reported in this order.
var checks = []check{
	{name: "project", run: (*exam).checkProject, anywhere: true},
	{name: "topology", run: (*exam).checkTopology},
	{name: "settings", run: (*exam).checkSettings, anywhere: true},
	{name: "model", run: (*exam).checkModels, anywhere: true},
	{name: "folders", run: (*exam).checkFolders},
	{name: "mount", run: (*exam).checkMounts},
	{name: "program", run: (*exam).checkPrograms},
	{name: "cluster", run: (*exam).checkCluster},
	{name: "sandbox", run: (*exam).checkSandbox},
	{name: "journal", run: (*exam).checkJournal},
	{name: "stores", run: (*exam).checkStores},
	{name: "processes", run: (*exam).checkProcesses},
	{name: "work", run: (*exam).checkWork},
	{name: "inotify", run: (*exam).checkInotify},
	{name: "disk", run: (*exam).checkDisk},
}

// An exam is what the checks share.
type exam struct {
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

func newExam(dir string, kinds Kinds) *exam {
	e := new(exam)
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
	e := newExam(dir, kinds)
	for _, c := range checks {
		if e.current = c.name; c.anywhere || !e.outside {
			c.run(e, ctx)
		}
	}
	return e.found
}

func (e *exam) report(status Health, cure, format string, args ...any) {
	e.found = append(e.found, Diagnosis{e.current, status, fmt.Sprintf(format, args...), cure})
}

// otherwiseOK reports good health, unless the check has found something.
func (e *exam) otherwiseOK(format string, args ...any) {
	if len(e.found) == 0 || e.found[len(e.found)-1].Name != e.current {
		e.report(Healthy, "", format, args...)
	}
}

func (e *exam) checkProject(context.Context) {
	if e.outside {
		e.report(Doubtful, "make a project with `myelin init`, or name one with -C DIR", "there is no %s in %s", TopologyFile, e.Dir)
	}
	e.otherwiseOK("%s", e.Dir)
}

func (e *exam) checkTopology(context.Context) {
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

func (e *exam) checkSettings(context.Context) {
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
