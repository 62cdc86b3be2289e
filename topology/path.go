package topology

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fold returns the form in which paths are compared: lower case, and composed.
// It does not allocate for lower-case ASCII.
func Fold(path string) string {
	if isASCII(path) {
		return strings.ToLower(path)
	}
	// Decomposing first matters: some letters have a composed form in only one case.
	rest := norm.NFD.String(path)
	folded := make([]byte, 0, len(rest))
	for rest != "" {
		r, size := utf8.DecodeRuneInString(rest)
		if r == utf8.RuneError {
			folded = append(folded, rest[:size]...) // names in a legacy encoding stay distinct
		} else {
			folded = utf8.AppendRune(folded, unicode.ToLower(unicode.ToUpper(r)))
		}
		rest = rest[size:]
	}
	return norm.NFC.String(string(folded))
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Ignored reports whether one path segment is hidden, or is the temporary
// name of an editor or a downloader. Such files are never opened.
func Ignored(name string) bool {
	if name == "" {
		return false
	}
	first, last := name[0], name[len(name)-1]
	switch {
	case first == '.', last == '~', strings.HasPrefix(name, "~$"):
		return true
	case first == '#' && last == '#' && len(name) > 1: // Emacs's auto-save
		return true
	case name == "4913": // Vim's test that a folder is writable
		return true
	case strings.HasSuffix(name, "___jb_tmp___"), strings.HasSuffix(name, "___jb_old___"):
		return true
	}
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 {
		return false
	}
	switch strings.ToLower(name[dot+1:]) {
	case "swp", "swo", "swx", "tmp", "temp", "part", "partial", "filepart", "crdownload", "crswap", "download", "opdownload":
		return true
	}
	return false
}

// CheckPath returns an error unless path is relative, clean, inside the
// circuit's folder and not hidden.
func CheckPath(path string) error {
	if err := checkPath(path); err != nil {
		return fmt.Errorf("path %q %w", path, err)
	}
	return nil
}

// checkPath's errors continue a sentence that names the path.
func checkPath(path string) error {
	switch {
	case path == "":
		return errors.New("is empty; write a path such as inbox/note.md")
	case path[0] == '/' || hasDrive(path) || strings.HasPrefix(path, "~/"):
		return errors.New("is absolute; write it relative to data/kernel/")
	case strings.Contains(path, `\`):
		return errors.New("has a backslash; separate folders with /")
	case strings.Contains(path, "\x00"):
		return errors.New("has a NUL character; remove it")
	}
	for segment := range strings.SplitSeq(path, "/") {
		switch {
		case segment == "":
			return errors.New("has an empty segment; remove the extra /")
		case segment == "..":
			return errors.New("has .., which could leave data/kernel/; write it relative to that folder")
		case segment[0] == '.':
			return errors.New("has a segment that starts with a dot, and hidden files are never used; remove the dot")
		}
	}
	return nil
}

func hasDrive(path string) bool {
	return len(path) >= 2 && path[1] == ':' && 'a' <= path[0]|0x20 && path[0]|0x20 <= 'z'
}

// kernelOwns reports whether a folded path lies where only the kernel writes.
func kernelOwns(folded string) bool {
	return strings.HasPrefix(folded, "errors/") || strings.HasPrefix(folded, "notices/")
}

func dropDotSlash(s string) string {
	for strings.HasPrefix(s, "./") {
		s = s[2:]
	}
	return s
}

func shortHash(s string, digits int) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])[:digits]
}
