package journal

import (
	"cmp"
	"math"
	"strings"
)

// A need says how much of an old version has to stay.
type need int

const (
	needsNothing need = iota
	needsContent      // and its deliveries, but not its cause
	needsAll
)

// need judges v. next is the version of its file that follows it, if any.
func (p *purge) need(file File, v, next Version) need {
	h, private := p.Horizon, strings.HasPrefix(v.Path, "/")
	// A version ages from when it was replaced, and recovery starts from the synced one.
	if max(v.ID, next.ID) > min(h.Version, file.Synced.Version) || h.Pinned(v.Path, v.ID, cmp.Or(next.ID, math.MaxInt64)) {
		return needsAll
	}
	if next.ID == 0 && file.Live && !private || p.rootUnfinished(v.Root) {
		return needsAll
	}
	exists := file.Live || file.Head > h.Version
	deliveries := p.uses(v)
	for _, d := range deliveries {
		if first, batches := h.Batches[d.node]; d.current || d.id > h.Delivery || batches && d.id >= first {
			return needsAll
		}
	}
	if v.Cause != 0 && !private && p.namesOwner(v, exists) || v.Thread != "" && p.acted(v) && p.isCurrent(v.Root) {
		return needsAll
	}
	if next.ID == 0 && (file.Live || file.Synced.Stamp != Stamp{} || p.hasEarlier(v)) {
		return needsContent
	}
	for _, d := range deliveries {
		if d.state == Done && next.ID != 0 && p.lastTaken(v, d.node, exists) || next.Kind == Append && d.state == Skipped && p.carriedOn(v, d.node) {
			return needsContent
		}
	}
	return needsNothing
}

// A use is a delivery as a purge sees it. It is current if it is unfinished, has
// ended lately, or led to a version that is still there.
type use struct {
	id      int64
	node    string
	state   State
	current bool
}

// uses does not count a tick as following from the one before, or none would ever go.
// A part that was gathered leads to what its node made for the root.
func (p *purge) uses(v Version) []use {
	return all(&p.View, func(u *use) []any { return []any{&u.id, &u.node, (*string)(&u.state), &u.current} },
		`SELECT id, node, state, due IS NOT NULL OR state = 'failed' OR ended > ?2 AND ended <= ?3
			OR EXISTS (SELECT 1 FROM versions o WHERE o.cause = d.id AND o.cause != 0 AND o.root != o.id)
			OR attempts = 0 AND state = 'done' AND EXISTS (SELECT 1 FROM deliveries s INDEXED BY deliveries_by_version
				CROSS JOIN versions o ON o.cause = s.id AND o.cause != 0 WHERE s.version = d.root AND s.node = d.node AND s.pattern = '')
		FROM deliveries d WHERE version = ?1`, v.ID, p.Horizon.From, p.Horizon.To)
}

// rootUnfinished keeps a root whole while any of its work is open or set aside.
func (p *purge) rootUnfinished(root int64) bool {
	unfinished, known := p.unfinished[root]
	if !known {
		unfinished = value[bool](&p.View, `SELECT 1 FROM deliveries INDEXED BY deliveries_by_root
			WHERE root = ? AND root != 0 AND (due IS NOT NULL OR state = 'failed') LIMIT 1`, root)
		p.unfinished[root] = unfinished
	}
	return unfinished
}

// namesOwner reports whether [View.MadeFrom] rests on v, for a file that exists
// or that the retry of an older input must not bring back.
func (p *purge) namesOwner(v Version, exists bool) bool {
	if !exists && len(p.Horizon.Overtaken) > 0 {
		exists = p.Horizon.Overtaken[Input{v.Node, p.Delivery(v.Cause).Path}]
	}
	return exists && v.Kind != Delete &&
		!value[bool](&p.View, `SELECT 1 FROM versions WHERE path = ? AND id > ? AND node = ? LIMIT 1`, v.Path, v.ID, v.Node)
}

const deliveriesOfPath = ` FROM versions v CROSS JOIN deliveries d INDEXED BY deliveries_by_version ON d.version = v.id
	WHERE v.path = ?1 AND d.node = ?3 `

// lastTaken reports whether [View.LastTaken] rests on v. A deleted file may be
// forgotten, but an earlier version must not take v's place.
func (p *purge) lastTaken(v Version, node string, exists bool) bool {
	later := value[string](&p.View, `SELECT d.state`+deliveriesOfPath+
		`AND v.id > ?2 AND d.state NOT IN ('skipped', 'cancelled') ORDER BY v.id LIMIT 1`, v.Path, v.ID, node)
	if later != "" {
		return State(later) != Done
	}
	return exists || value[bool](&p.View, `SELECT 1`+deliveriesOfPath+`AND v.id < ?2 AND d.state = 'done' LIMIT 1`, v.Path, v.ID, node)
}

// carriedOn reports whether a node's next delivery stands for v too.
func (p *purge) carriedOn(v Version, node string) bool {
	return value[bool](&p.View, `SELECT d.first BETWEEN 1 AND ?2`+deliveriesOfPath+`AND v.id > ?2 ORDER BY v.id LIMIT 1`, v.Path, v.ID, node)
}

func (p *purge) hasEarlier(v Version) bool {
	return value[bool](&p.View, `SELECT 1 FROM versions WHERE path = ? AND id < ? LIMIT 1`, v.Path, v.ID)
}

// acted reports whether any node changed the world on getting v.
func (p *purge) acted(v Version) bool {
	return value[bool](&p.View, `SELECT 1 FROM deliveries d CROSS JOIN steps s ON s.delivery = d.id WHERE d.version = ? AND s.effect LIMIT 1`, v.ID)
}

func (p *purge) isCurrent(id int64) bool {
	file := p.File(p.Version(id).Path)
	return file.Live && file.Head == id
}

// An Input is a file as one node gets it.
type Input struct{ Node, Path string }

const unfinishedIDs = `(SELECT id FROM deliveries INDEXED BY open_by_due WHERE due IS NOT NULL
	UNION ALL SELECT id FROM deliveries INDEXED BY set_aside WHERE state = 'failed')`

// Overtaken returns the inputs with unfinished work on a version that is not their newest.
func (v *View) Overtaken() map[Input]bool {
	inputs := map[Input]bool{}
	each(v, func(in *Input) []any { return []any{&in.Node, &in.Path} }, func(in *Input) { inputs[*in] = true },
		`SELECT d.node, d.path FROM `+unfinishedIDs+` u CROSS JOIN deliveries d ON d.id = u.id
		WHERE EXISTS (SELECT 1 FROM versions WHERE path = d.path AND id > d.version)`)
	return inputs
}

// Holding shows visit the unfinished deliveries that have pins, or no pattern.
// visit must not use the view.
func (v *View) Holding(visit func(*Delivery)) {
	each(v, (*Delivery).fields, visit, `SELECT `+deliveryColumns+` FROM `+unfinishedIDs+` u CROSS JOIN deliveries d ON d.id = u.id
		WHERE d.pins != '' OR d.pattern = ''`)
}

// FirstCollected returns the id at which [View.CollectedSince] begins.
func (v *View) FirstCollected(trigger Delivery) int64 {
	return value[int64](v, `SELECT ifnull(max(id), ?3) FROM deliveries INDEXED BY deliveries_by_version
		WHERE version = ?2 AND node = ?1 AND pattern != '' AND id < ?3`, trigger.Node, trigger.Version, trigger.ID)
}

// EarliestUnfinished returns when the oldest input was made that a node has open or set aside, or latest if that is earlier.
func (v *View) EarliestUnfinished(node string, latest int64) int64 {
	return value[int64](v, `SELECT min(ifnull(min(v.time), ?2), ?2) FROM `+unfinishedIDs+` u CROSS JOIN deliveries d ON d.id = u.id
		CROSS JOIN versions v ON v.id = d.version WHERE d.node = ?1`, node, latest)
}
