package circuit

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/myelin/myelin/internal/store/journal"
	"github.com/myelin/myelin/topology"
)

// A condition on a field that inputs lack is no error, since inputs differ. So the
// outcomes are counted, and `status` names a field that looks like a slip.

const skippedCounter = "skipped"

// A MissingField is one that a node's condition reads, and that none of its inputs
// has had, or that some have had in another spelling.
type MissingField struct {
	Condition string `json:"condition"`
	Field     string `json:"field"`
	Nearest   string `json:"nearest,omitempty"`
	// Inputs counts those that lacked it.
	Inputs int64 `json:"inputs"`
}

// conditionsOf begins the names of a node's counters of outcomes. An edit starts them anew.
func conditionsOf(n *topology.Node) string { return "condition " + n.Definition + " " }

func (a *attempt) noteVerdict(condition string, v topology.Verdict) {
	a.verdictsMu.Lock()
	defer a.verdictsMu.Unlock()
	if outcome := (MissingField{Condition: condition, Field: v.Missing, Nearest: v.Nearest}); !slices.Contains(a.verdicts, outcome) {
		a.verdicts = append(a.verdicts, outcome)
	}
}

func (a *attempt) countVerdicts(tx *journal.Tx) {
	a.verdictsMu.Lock()
	defer a.verdictsMu.Unlock()
	for _, outcome := range a.verdicts {
		name, _ := json.Marshal(outcome) // strings and numbers always encode
		tx.Count(a.node.ID, conditionsOf(a.node.Node)+string(name), 1)
	}
}

func missingFields(v *journal.View, n *topology.Node) (missing []MissingField) {
	complete := map[string]bool{} // conditions for which some input had every field
	for name, count := range v.Counters(n.ID, conditionsOf(n)) {
		var outcome MissingField
		v.Fail(json.Unmarshal([]byte(strings.TrimPrefix(name, conditionsOf(n))), &outcome))
		i := slices.IndexFunc(missing, func(m MissingField) bool { return m.Condition == outcome.Condition && m.Field == outcome.Field })
		switch outcome.Inputs = count; {
		case outcome.Field == "":
			complete[outcome.Condition] = true
		case i < 0:
			missing = append(missing, outcome)
		default:
			missing[i].Nearest, missing[i].Inputs = cmp.Or(missing[i].Nearest, outcome.Nearest), missing[i].Inputs+count
		}
	}
	missing = slices.DeleteFunc(missing, func(m MissingField) bool { return complete[m.Condition] && m.Nearest == "" })
	if len(missing) == 0 {
		return nil
	}
	return missing
}
