package cmd

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// shedPages unmaps the program's own pages, most of which only its start has used.
// They stay in the page cache, so one that is needed again comes back at once.
func shedPages() {
	program, _ := os.Executable()
	mappings, _ := os.ReadFile("/proc/self/smaps") // without them there is nothing to shed
	var from, to uintptr
	var constant bool
	for line := range strings.Lines(string(mappings)) {
		fields := strings.Fields(line)
		switch {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"):
			_, err := fmt.Sscanf(fields[0], "%x-%x", &from, &to)
			constant = err == nil && !strings.Contains(fields[1], "w") && strings.HasSuffix(line, " "+program+"\n")
		case constant && fields[0] == "Anonymous:" && fields[1] == "0": // or a loader has changed some, which would be lost
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, from, to-from, unix.MADV_DONTNEED)
		}
	}
}
