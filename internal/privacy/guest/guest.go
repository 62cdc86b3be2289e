// Package guest says where the files of an audience other than the owner are
// kept. It must not know how an audience is told, nor what the files hold.
package guest

import (
	"path/filepath"

	"github.com/myelin/myelin/internal/base/wording"
)

// Dir returns the folder that stands for dir with an audience. For the owner,
// whose audience is empty, that is dir itself.
func Dir(dir, audience string) string {
	if audience == "" {
		return dir
	}
	return filepath.Join(dir, "guests", wording.FileName(audience))
}

// Workspace returns an audience's workspace, given the owner's. Neither lies in the other.
func Workspace(owners, audience string) string {
	return filepath.Join(Dir(filepath.Dir(owners), audience), filepath.Base(owners))
}
