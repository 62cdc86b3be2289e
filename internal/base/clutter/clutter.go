// Package clutter knows the names of what sync tools, NAS systems and desktops
// leave among a person's files. It knows nothing of circuits.
package clutter

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// systemNames are in lower case. Those that start with a dot are hidden anyway.
var systemNames = map[string]bool{
	// Synology
	"@eadir": true, "#recycle": true, "#snapshot": true, "@tmp": true, "@sharebin": true, "@sharesnap": true, "@synologydrive": true,
	// QNAP
	"@recycle": true, "@recently-snapshot": true, "@__thumb": true, "@transcode": true,
	// NetApp
	"~snapshot": true,
	// Windows
	"$recycle.bin": true, "system volume information": true, "thumbs.db": true, "ehthumbs.db": true, "ehthumbs_vista.db": true, "desktop.ini": true,
	// macOS
	"__macosx": true, "icon\r": true, "network trash folder": true, "temporary items": true, "thevolumesettingsfolder": true,
	// Linux
	"lost+found": true,
	// GoodSync and FreeFileSync
	"_gsdata_": true, "sync.ffs_db": true, "sync.ffs_lock": true,
}

// systemEndings are those of transfers under way, placeholders, and a file's extra streams.
var systemEndings = []string{
	".!sync", ".rsls", ".rslsf", ".rslsv", ".rslsa", ".rslsi", ".rslsd", ".rslsz", // Resilio
	".nextcloud", ".owncloud", ".ffs_tmp", ".!qb", ".!ut",
	"@synoeastream", "@synoresource", "zone.identifier", ":com.dropbox.attrs", ":com.dropbox.attributes", ":encryptable",
}

// A conflictForm is how one tool marks the copy that lost a conflict.
type conflictForm struct {
	clue string // spares most names the pattern
	mark *regexp.Regexp
	// doubtful is set if a person might choose such a name too, so that it counts only beside its original.
	doubtful bool
}

// In each mark, the first group is what the tool added to the name.
var conflictForms = []conflictForm{
	{clue: ".sync-conflict-", mark: regexp.MustCompile(`(\.sync-conflict-\d{8}-\d{6}(?:-[A-Z0-9]{7})?)`)}, // Syncthing
	// Dropbox, in its languages, and Nextcloud
	//nolint:misspell // one of them is French
	{clue: "(", mark: regexp.MustCompile(`(?i)( ?\([^()]*(?:conflicted copy|in Konflikt stehende Kopie|copie en conflit|copia en conflicto|` +
		`copia in conflitto|cópia em conflito|конфликтующая копия|冲突副本|衝突的複本|競合コピー)[^()]*\d{4}-\d\d-\d\d[^()]*(?:\(\d+\))?\))`)},
	{clue: " Conflict", mark: regexp.MustCompile(`( \((?:Case|Selective Sync|Unicode Encoding|Whitespace) Conflict(?: \(?\d+\)?)?\))`)}, // Dropbox
	{clue: "_conflict-", mark: regexp.MustCompile(`(_conflict-\d{8}-\d{6})`)},                                                           // ownCloud
	{clue: "(SFConflict ", mark: regexp.MustCompile(`( ?\(SFConflict [^()]+\))`)},                                                       // Seafile
	{clue: "Conflict", mark: regexp.MustCompile(`(_[^_]+_[A-Z][a-z]{2}-\d\d-\d{4,6}-\d{4}_[A-Za-z]*Conflict(?:_\d+)?)`)},                // Synology Drive
	{clue: ".Conflict", mark: regexp.MustCompile(`(\.Conflict ?\d*)(?:\.[^.]+)?$`), doubtful: true},                                     // Resilio
	{clue: "conflicted", mark: regexp.MustCompile(`( [(\[]conflicted(?: copy)?(?: \d+)?[)\]])`), doubtful: true},                        // pCloud
	// OneDrive adds the computer's name, of which only those that Windows makes up can be known.
	{clue: "TOP-", mark: regexp.MustCompile(`(-(?:DESKTOP|LAPTOP)-[A-Z0-9]{7,8}(?:-\d+)?)(?:\.[^.]+)?$`), doubtful: true},
}

// Is reports whether a file or folder, named as on disk, is one that a tool left there.
func Is(name string) bool { return isSystemName(filepath.Base(name)) || Original(name) != "" }

func isSystemName(base string) bool {
	base = strings.ToLower(base)
	for _, ending := range systemEndings {
		if strings.HasSuffix(base, ending) {
			return true
		}
	}
	return systemNames[base]
}

// Original returns the name, without its folder, of the file of which name is a conflict copy, or "".
func Original(name string) string {
	folder, base := filepath.Split(name)
	for _, form := range conflictForms {
		if !strings.Contains(base, form.clue) {
			continue
		}
		if at := form.mark.FindStringSubmatchIndex(base); at != nil && at[2] > 0 {
			original := base[:at[2]] + base[at[3]:]
			if !form.doubtful {
				return original
			} else if _, err := os.Lstat(folder + original); err == nil {
				return original
			}
		}
	}
	return ""
}
