package project

import (
	"path/filepath"

	"github.com/myelin/myelin/internal/store/format"
)

// format numbers all the plain files that Myelin keeps for itself: the spool, and
// what the apps and agents store. A change to the shape of any adds a step here.
func (p *Project) format() format.File {
	return format.File{Name: filepath.Join(p.stateDir(), "format")}
}

// upgrade takes both locks, since the halves share the files.
func (p *Project) upgrade() error {
	if older, err := p.format().Check(); !older {
		return err
	}
	for _, name := range []string{coreLock, appLock} {
		unlock, err := p.lock(name, holder{Mode: "upgrading"})
		if err != nil {
			return err
		}
		defer unlock()
	}
	return p.format().Upgrade()
}
