package basic

import (
	"context"
	"strings"
	"time"
	_ "time/tzdata" // a container or Windows may have no zone files

	"github.com/myelin/myelin/bridge/tool"
)

type clock func() time.Time

type clockArgs struct {
	Timezone string `json:"timezone,omitempty" jsonschema:"such as Asia/Tokyo; default local"`
}

type moment struct {
	Time     string `json:"time"`
	Weekday  string `json:"weekday"`
	Timezone string `json:"timezone"`
}

func (now clock) tell(_ context.Context, _ tool.Call, args clockArgs) (moment, error) {
	at := now()
	name := strings.TrimSpace(args.Timezone)
	if name == "" || strings.EqualFold(name, "local") {
		name, _ = at.Zone()
	} else {
		if strings.EqualFold(name, "UTC") {
			name = "UTC"
		}
		zone, err := time.LoadLocation(name)
		if err != nil {
			return moment{}, tool.Failf("unknown time zone %.60q; give a name such as Europe/Paris or UTC", name)
		}
		at = at.In(zone)
	}
	return moment{at.Format(time.RFC3339), at.Weekday().String(), name}, nil
}
