package powercut

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/myelin/myelin/internal/store/disk"
)

// An entry is a file or a folder, and what of it is durable.
type entry struct {
	// kept is a file's second name, in the vault. By it the file can come back
	// with its own inode, which no other file can get meanwhile.
	kept   string
	synced []byte
	spared bool

	// names is what a folder held at its last sync, and since is all that each
	// name has stood for after that, where nil is nothing.
	names map[string]*entry
	since map[string][]*entry
}

func (m *Machine) folder(name string) *entry {
	if m.folders[name] == nil {
		m.folders[name] = &entry{since: map[string][]*entry{}}
	}
	return m.folders[name]
}

// find returns what lies at name now, or nil.
func (m *Machine) find(name string) *entry {
	info, err := os.Lstat(name)
	switch {
	case err != nil:
		return nil
	case info.IsDir():
		return m.folder(name)
	}
	inode := disk.Inode(info)
	if m.files[inode] == nil {
		kept := filepath.Join(m.vault, strconv.FormatInt(inode, 10))
		if err := os.Link(name, kept); os.IsNotExist(err) {
			return nil
		} else if err != nil {
			m.note(err)
		}
		m.files[inode] = &entry{kept: kept}
	}
	return m.files[inode]
}

// list returns what a folder holds now, apart from SQLite's files.
func (m *Machine) list(folder string) map[string]*entry {
	found := map[string]*entry{}
	entries, _ := os.ReadDir(folder) // one that is gone holds nothing
	for _, e := range entries {
		if !isSQLite(e.Name()) {
			found[e.Name()] = m.find(filepath.Join(folder, e.Name()))
		}
	}
	return found
}

func (m *Machine) sync(name string) {
	if m.Ignores == nil || !m.Ignores(name) {
		m.makeDurable(name)
	}
}

func (m *Machine) makeDurable(name string) {
	if isSQLite(name) {
		if info, err := os.Stat(name); err == nil && isLog(name) {
			m.logs[name] = info.Size()
		}
		return
	}
	switch e := m.find(name); {
	case e == nil:
	case e.kept == "":
		e.names = m.list(name)
		clear(e.since)
	default:
		var err error
		e.synced, err = os.ReadFile(e.kept)
		m.note(err)
	}
}

// settle takes all that is on disk for durable.
func (m *Machine) settle() {
	m.folders, m.logs = map[string]*entry{}, map[string]int64{}
	m.note(filepath.WalkDir(m.root, func(name string, _ fs.DirEntry, err error) error {
		m.makeDurable(name)
		return err
	}))
}

func isSQLite(name string) bool { return strings.Contains(filepath.Base(name), ".db") }

func isLog(name string) bool { return strings.HasSuffix(name, "-wal") }
