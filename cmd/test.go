package cmd

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/myelin/myelin/internal/harness"
	"github.com/myelin/myelin/internal/project"
)

// tested is what `test` reports.
type tested struct {
	OK     bool             `json:"ok"`
	Passed int              `json:"passed"`
	Failed int              `json:"failed"`
	Cases  []harness.Result `json:"cases"`
}

func (c *cli) testCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "test [FILE|NAME...]",
		Short: "Run tests/*.yaml, with a virtual clock and no real model, app or program",
		RunE:  c.inProject(c.test),
	}
}

func (c *cli) test(ctx context.Context, p *project.Project, args []string) error {
	cases, err := harness.Find(p.Dir, args)
	if _, ok := errors.AsType[harness.Mistakes](err); ok { // as editors expect them
		c.note("%v", err)
		return exit{code: exitFailure}
	} else if err != nil {
		return err
	}
	if len(cases) == 0 {
		c.note("There are no tests. Write them as %s/*.yaml; every starter has some to copy.", harness.Folder)
	}
	report := tested{Cases: []harness.Result{}}
	for _, one := range cases {
		result := one.Run(ctx, p.Dir, c.kinds)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if report.Cases = append(report.Cases, result); result.OK {
			report.Passed++
		} else {
			report.Failed++
		}
		if !c.json {
			c.sayResult(result)
		}
	}
	report.OK = report.Failed == 0
	if err := c.show(report, func() {
		if len(cases) > 0 {
			c.say("%d passed, %d failed", report.Passed, report.Failed)
		}
	}); err != nil || report.OK {
		return err
	}
	return exit{code: exitFailure}
}

func (c *cli) sayResult(r harness.Result) {
	verdict := "FAIL"
	if r.OK {
		verdict = "ok"
	}
	c.say("%-4s  %s: %s (%.2fs)", verdict, r.File, r.Name, r.Seconds)
	for _, f := range r.Failures {
		c.say("      %s:%d: %s", r.File, f.Line, strings.ReplaceAll(f.Message, "\n", "\n      "))
	}
	for _, line := range r.Unfinished {
		c.say("      note: %s", line)
	}
}
