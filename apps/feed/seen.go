package feed

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/myelin/myelin/internal/base/durable"
)

// The cursor lies beside the journal, and is lost or wound back with it. The app's own
// folder has a copy, which is never ahead, so that a feed's old items do not come again then.

func (a *app) copyFile() string { return filepath.Join(a.env.Dir, "seen.json") }

func (a *app) saveCopy(places map[string]place) {
	content, _ := json.Marshal(places) // it is plain data
	if err := durable.WriteFile(a.copyFile(), content); err != nil {
		a.env.Log.Warn().Err(err).Msg("cannot copy which items were seen; they would come again if data/state were lost")
	}
}

// addCopy adds to each place the items that only the copy has seen.
func (a *app) addCopy() {
	var copied map[string]place
	if content, err := os.ReadFile(a.copyFile()); err == nil {
		_ = json.Unmarshal(content, &copied) // a damaged copy is as good as none
	}
	for source, at := range a.places {
		known := map[string]bool{}
		for _, id := range at.Seen {
			known[id] = true
		}
		at.Seen = append(at.Seen, slices.DeleteFunc(copied[source].Seen, func(id string) bool { return known[id] })...)
		recent := map[sighting]bool{}
		for _, s := range at.Recent {
			recent[s] = true
		}
		at.Recent = append(slices.DeleteFunc(copied[source].Recent, func(s sighting) bool { return recent[s] }), at.Recent...)
		a.places[source] = at
	}
	if len(a.places) > 0 {
		a.saveCopy(a.places)
	}
}
