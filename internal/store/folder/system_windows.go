package folder

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

func openFiles() int { return 0 }

func remote(folder string) string {
	root, err := windows.UTF16PtrFromString(filepath.VolumeName(folder) + `\`)
	if err != nil || windows.GetDriveType(root) != windows.DRIVE_REMOTE {
		return ""
	}
	return "network drive"
}
