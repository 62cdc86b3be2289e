package powercut

import (
	"path/filepath"
	"sync"
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// SQLite does not write through the seam, and which of its commits are synced is
// a thing to observe and not to assume. So its own sync method is replaced.

var (
	machines sync.Map // of *Machine
	realSync func(tls *libc.TLS, file uintptr, flags int32) int32
)

// All connections share the tables of methods, so they are changed before there
// is one. A database has those of "unix", and its logs those of "unix-none".
func init() {
	tls := libc.NewTLS()
	defer tls.Close()
	for vfs := sqlite3.Xsqlite3_vfs_find(tls, 0); vfs != 0; vfs = at[sqlite3.Tsqlite3_vfs](vfs).FpNext {
		v := at[sqlite3.Tsqlite3_vfs](vfs)
		if name := libc.GoString(v.FzName); name == "unix" || name == "unix-none" {
			findMethods := *at[func(tls *libc.TLS, name, file uintptr) uintptr](v.FpAppData)
			methods := at[sqlite3.Tsqlite3_io_methods](findMethods(tls, 0, 0))
			method := (*func(*libc.TLS, uintptr, int32) int32)(unsafe.Pointer(&methods.FxSync))
			realSync, *method = *method, syncSQLite // both have the same one
		}
	}
}

// at returns what lies at an address in SQLite's memory.
func at[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

func syncSQLite(tls *libc.TLS, file uintptr, flags int32) int32 {
	f := at[sqlite3.TunixFile](file)
	name := libc.GoString(f.FzPath)
	for key := range machines.Range {
		if m := key.(*Machine); m.holds(name) {
			names := []string{name}
			if f.FctrlFlags&sqlite3.UNIXFILE_DIRSYNC != 0 { // the first sync of a log is of its folder too
				f.FctrlFlags &^= sqlite3.UNIXFILE_DIRSYNC
				names = append(names, filepath.Dir(name))
			}
			_ = m.Sync(names...) // after a cut SQLite may go on, since Boot undoes all that it does
			return sqlite3.SQLITE_OK
		}
	}
	return realSync(tls, file, flags)
}
