package powercut

import (
	"bytes"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A remnant is something that is on disk after a cut: a folder, a file with its
// entry, or one of SQLite's files.
type remnant struct {
	name   string
	folder bool
	file   *entry
	data   []byte
}

// dice depend on a name, and not on how many others there are, so that a seed
// does much the same when goroutines have run in another order.
func (m *Machine) dice(name string) *rand.Rand {
	return rand.New(rand.NewPCG(m.cut.Seed, uint64(crc32.ChecksumIEEE([]byte(name[len(m.root):])))))
}

// remains decides what a cut leaves, each folder before what it holds.
func (m *Machine) remains() (left []remnant) {
	var visit func(folder string)
	visit = func(folder string) {
		left = append(left, m.remainsOfSQLite(folder)...)
		was, now := m.folder(folder), m.list(folder)
		all := slices.Concat(slices.Collect(maps.Keys(was.names)), slices.Collect(maps.Keys(was.since)), slices.Collect(maps.Keys(now)))
		slices.Sort(all)
		for _, base := range slices.Compact(all) {
			name, e := filepath.Join(folder, base), now[base]
			dice := m.dice(name)
			if !m.cut.Kill {
				choices := append([]*entry{was.names[base], e}, was.since[base]...)
				e = choices[dice.IntN(len(choices))]
			}
			switch {
			case e == nil:
			case e.kept == "":
				left = append(left, remnant{name: name, folder: true})
				visit(name)
			default:
				data, err := os.ReadFile(e.kept)
				if m.note(err); !e.spared && !m.cut.Kill {
					data = tear(dice, e.synced, data)
				}
				left = append(left, remnant{name: name, file: e, data: data})
			}
		}
	}
	visit(m.root)
	return left
}

// tear returns what is left of a file that held synced, and has come to hold data.
func tear(dice *rand.Rand, synced, data []byte) []byte {
	safe := 0
	if bytes.HasPrefix(data, synced) {
		safe = len(synced)
	}
	if bytes.Equal(data, synced) {
		return data
	}
	at := safe + dice.IntN(len(data)-safe+1)
	switch dice.IntN(5) {
	case 0:
		return synced
	case 1:
		return data[:at]
	case 2:
		clear(data[safe:])
	case 3: // a later block was written, and an earlier one was not
		clear(data[safe:at])
	}
	return data
}

// remainsOfSQLite keeps a database as it is, and ends its log anywhere after the
// last sync. SQLite then finds the commits that are whole.
func (m *Machine) remainsOfSQLite(folder string) (left []remnant) {
	entries, _ := os.ReadDir(folder) // one that is gone holds nothing
	for _, e := range entries {
		name := filepath.Join(folder, e.Name())
		if !isSQLite(name) || strings.HasSuffix(name, "-shm") {
			continue
		}
		data, err := os.ReadFile(name)
		if err != nil {
			continue // SQLite has just finished with it
		}
		if safe := int(m.logs[name]); isLog(name) && safe < len(data) && !m.cut.Kill {
			dice := m.dice(name)
			data = data[:[]int{safe, safe + dice.IntN(len(data)-safe), len(data)}[dice.IntN(3)]]
		}
		left = append(left, remnant{name: name, data: data})
	}
	return left
}

// restore undoes all that reached the real disk and did not survive the cut.
func (m *Machine) restore() {
	m.note(os.RemoveAll(m.root))
	m.note(os.Mkdir(m.root, 0o777))
	for _, r := range m.left {
		switch {
		case r.folder:
			m.note(os.Mkdir(r.name, 0o777))
		case r.file == nil:
			m.note(os.WriteFile(r.name, r.data, 0o666))
		default:
			m.note(rewrite(r.file.kept, r.data))
			m.note(os.Link(r.file.kept, r.name))
		}
	}
	if !m.cut.Kill {
		m.settle()
	}
}

// rewrite keeps a file's time, so that the damage does not give itself away.
func rewrite(name string, data []byte) error {
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	if now, err := os.ReadFile(name); err != nil || bytes.Equal(now, data) {
		return err
	}
	if err := os.WriteFile(name, data, 0o666); err != nil {
		return err
	}
	return os.Chtimes(name, time.Time{}, info.ModTime())
}
