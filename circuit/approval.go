package circuit

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/myelin/myelin/internal/store/journal"
)

// An approval is a step whose intent stands until a person gives its result.
const (
	approvalStep   = "approval"
	approvalDigits = 8
	approved       = "approved"
	denied         = "denied"
)

// Approval asks a person. Until they have answered, the error is a [*Wait]. An
// activation with several questions tells them apart by what they are about.
func (in *Activation) Approval(ctx context.Context, about, message string) (bool, error) {
	answer, err := in.Step(ctx, Step{
		Name: strings.TrimSpace(approvalStep + " " + about), Kind: approvalStep, Request: message, Effect: true, Idempotent: true,
		Do: func(_ context.Context, key string) (Result, error) {
			return Result{}, &Wait{
				For:    ForPerson,
				Line:   key, // its own, so that each question gives a notice
				Reason: fmt.Sprintf("%s (answer with `myelin approve %s` or `myelin deny %[2]s`)", message, key[:approvalDigits]),
				holds:  func(v *journal.View) bool { return v.Intends(key) },
			}
		},
	})
	return string(answer) == approved, err
}

// An Approval is a question that waits for a person.
type Approval struct {
	ID      string    `json:"id"`
	Node    string    `json:"node"`
	Path    string    `json:"path"`
	Version int64     `json:"version"`
	Message string    `json:"message"`
	Time    time.Time `json:"time"`
	Run     int64     `json:"run"`
}

// Approvals returns the questions that wait, oldest first.
func (r *Reader) Approvals() ([]Approval, error) {
	waiting := []Approval{}
	err := r.read(func(v *journal.View) {
		for _, s := range v.Intended(approvalStep) {
			d := v.Delivery(s.Delivery)
			a := Approval{ID: s.Key[:approvalDigits], Node: d.Node, Path: d.Path, Version: v.Version(d.Version).Number, Time: time.Unix(0, s.Time), Run: d.Root}
			v.Fail(json.Unmarshal(v.Load(s.Request), &a.Message))
			waiting = append(waiting, a)
		}
	})
	return waiting, err
}

// approvalFor returns the question that an operation answers, or the zero step.
func approvalFor(v *journal.View, o Operation) journal.Step {
	for _, s := range v.Intended(approvalStep) {
		if s.Key[:approvalDigits] == o.Approval {
			return s
		}
	}
	return journal.Step{}
}

func (c *Circuit) decide(tx *journal.Tx, o Operation) int {
	s := approvalFor(&tx.View, o)
	if s.ID == 0 {
		return 0
	}
	answer := map[OperationKind]string{Approve: approved, Deny: denied}[o.Kind]
	s.State, s.Result, s.Took = journal.Finished, tx.Store([]byte(answer)), c.now()-s.Time
	tx.SaveStep(s)
	d := tx.Delivery(s.Delivery)
	tx.WakeWaiting(d.Node, d.Path)
	return 1
}
