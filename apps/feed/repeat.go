package feed

import (
	"slices"
	"strings"
	"time"
)

// An id alone does not say whether an item is new. Some feeds make up guids, dates or links at
// each fetch, and others put true news under one title and link. So each item of a poll is paired
// with at most one that was seen before, and is new if there is none. In doubt, it is new.

const (
	// fetchSlack is how near to a fetch a date must be, to be perhaps only the time of that fetch.
	fetchSlack = 2 * time.Minute
	// steadyAfter is longer than a server keeps a feed in its cache, and shorter than a day.
	steadyAfter = 6 * time.Hour
)

// A sighting is what is remembered of an item. Of an old one, that is only its id.
type sighting struct {
	ID string `json:"id"`
	// These are digests. Name is of the title and the link without its query.
	Name string `json:"name"`
	Link string `json:"link"`
	Text string `json:"text"`
	// Date and Since, when it got this id, are Unix seconds.
	Date  int64 `json:"date,omitempty"`
	Since int64 `json:"since"`
	// AtFetch says that its date was the time of the last fetch that had it.
	AtFetch bool `json:"at_fetch,omitempty"`
	// Again says that its id was in two polls, and Steady that it lasted for steadyAfter.
	Again  bool `json:"again,omitempty"`
	Steady bool `json:"steady,omitempty"`
	Gone   bool `json:"gone,omitempty"`
	// Outdated says that other news has followed it, so that its return would be news too.
	Outdated bool `json:"outdated,omitempty"`
	// OnlyByID says that its id lasted among others that did, so that another id is another item.
	OnlyByID bool `json:"only_by_id,omitempty"`
}

func sight(it item, now time.Time) sighting {
	short := func(parts ...string) string { return digest(parts...)[:8] }
	_, link, _ := strings.Cut(it.Link, "://") // a site may move to https
	page, _, _ := strings.Cut(link, "?")
	s := sighting{ID: it.ID, Name: short(it.Title, page), Link: short(link), Text: short(it.Text), Since: now.Unix()}
	if date, err := time.Parse(time.RFC3339, it.Published); err == nil {
		s.Date, s.AtFetch = date.Unix(), now.Sub(date).Abs() <= fetchSlack
	}
	return s
}

// stays notes that the feed still has the item, with the same id.
func (s sighting) stays(now time.Time) sighting {
	s.Again, s.Steady = true, now.Sub(time.Unix(s.Since, 0)) >= steadyAfter
	s.AtFetch = now.Sub(time.Unix(s.Date, 0)).Abs() <= fetchSlack
	return s
}

// timed reports whether its date names a moment, and not just a day in some zone.
func (s sighting) timed() bool { return s.Date%1800 != 0 }

func (s sighting) sameDate(other sighting) bool {
	return s.Date == other.Date || s.AtFetch && other.AtFetch
}

// A rule reports whether an item, seen as is, is the one that was seen as was.
type rule func(it item, is, was sighting) bool

// sameID trusts an id that no namesake can have taken over.
func sameID(it item, is, was sighting) bool {
	return it.soleID || was.Name == "" || is.Date == was.Date && is.Text == was.Text
}

// sameContent finds an item of which only the id has changed.
func sameContent(it item, is, was sighting) bool {
	return is.Link == was.Link && is.Text == was.Text && is.Date == was.Date &&
		(is.timed() || !it.soleID || is.Date != 0 && !was.Outdated && !was.OnlyByID)
}

// regenerated finds an item whose id does not last, by less evidence.
func regenerated(it item, is, was sighting) bool {
	switch {
	case was.Steady || was.Outdated || was.OnlyByID || !is.sameDate(was):
		return false
	case is.Link != was.Link: // by a token in its query
		return is.Text == was.Text && is.Date == was.Date && (is.timed() || is.Date != 0 && it.Text != "")
	case is.Text != was.Text: // by a count of comments, say
		return is.Date == was.Date && is.timed() && it.Title != "" && !was.Again
	}
	return true
}

// edited takes a title and link for an id, unless a new date comes with a new text or after other news.
func edited(_ item, is, was sighting) bool {
	return is.Text == was.Text && !was.Outdated || is.Date == 0 || was.Date == 0 || is.sameDate(was)
}

// A pairing is of the items of one poll, oldest first, with those seen before.
type pairing struct {
	items    []item
	is, was  []sighting
	paired   []bool // by item
	taken    []bool // by earlier sighting
	polledAt time.Time
}

// compare returns the items that are new, and sightings of all items and then of those that left.
func compare(items []item, before []sighting, now time.Time) (fresh []item, after []sighting) {
	p := pairing{items: items, was: slices.Clone(before), paired: make([]bool, len(items)), taken: make([]bool, len(before)), polledAt: now}
	for _, it := range items {
		p.is = append(p.is, sight(it, now))
	}
	id, name := func(s sighting) string { return s.ID }, func(s sighting) string { return s.Name }
	p.pair(id, sameID)
	p.outdate(name, true) // where a namesake keeps its id, a new id means a new item
	p.trustLastingGUIDs()
	p.pair(name, sameContent)
	p.pair(name, regenerated)
	p.pair(id, edited)
	p.outdate(func(s sighting) string { return s.Link }, false)

	used := map[string]bool{}
	for _, was := range before {
		used[was.ID] = true
	}
	for i, it := range items {
		if p.paired[i] {
			continue
		}
		if used[it.ID] { // the bridge would drop it
			it.ID = digest(it.ID, it.Published, it.Text)
		}
		fresh = append(fresh, it)
	}
	for j, was := range p.was {
		if !p.taken[j] {
			was.Gone = true
			p.is = append(p.is, was)
		}
	}
	return fresh, p.is
}

// pair applies a rule to what is not yet paired and has the same key.
func (p *pairing) pair(key func(sighting) string, same rule) {
	byKey := map[string][]int{}
	for j, was := range p.was {
		byKey[key(was)] = append(byKey[key(was)], j)
	}
	for i, is := range p.is {
		for _, j := range byKey[key(is)] {
			if p.paired[i] {
				break
			}
			if was := p.was[j]; !p.taken[j] && same(p.items[i], is, was) {
				p.paired[i], p.taken[j] = true, true
				if was.ID == is.ID && was.Name != "" {
					is.Since = was.Since
					p.is[i] = is.stays(p.polledAt)
				}
			}
		}
	}
}

// outdate marks the earlier sightings that share a key with a paired item, or with an unpaired one.
func (p *pairing) outdate(key func(sighting) string, paired bool) {
	keys := map[string]bool{}
	for i, is := range p.is {
		if p.paired[i] == paired {
			keys[key(is)] = true
		}
	}
	for j, was := range p.was {
		p.was[j].Outdated = was.Outdated || keys[key(was)]
	}
}

// trustLastingGUIDs takes a feed at its word if half its items have kept their guids.
// An item that has a time is still known by that.
func (p *pairing) trustLastingGUIDs() {
	kept := 0
	for i, it := range p.items {
		if p.paired[i] && it.soleID {
			kept++
		}
	}
	if kept == 0 || 2*kept < len(p.items) {
		return
	}
	for j, was := range p.was {
		p.was[j].OnlyByID = was.OnlyByID || was.Again && !was.timed()
	}
}
