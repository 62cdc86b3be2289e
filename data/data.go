// Package data holds the starter projects that `myelin init` copies.
package data

import (
	"embed"
	"io/fs"
)

// Default is the starter that is used when none is named.
const Default = "assistant"

//go:embed all:starters
var files embed.FS

// Starters returns a file system with one folder for each starter.
func Starters() fs.FS {
	starters, _ := fs.Sub(files, "starters") // the name is valid
	return starters
}
