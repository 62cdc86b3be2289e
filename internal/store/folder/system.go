package folder

// A System is what the operating system's file notifications cost and miss.
type System struct {
	// OpenFiles is the process's limit, where a watch holds a descriptor for each
	// file in its folder, as kqueue's does. Elsewhere it is 0.
	OpenFiles int
	// Remote names a folder's file system if that can change without a notification.
	Remote func(folder string) string
}

// ThisSystem describes the system that Myelin runs on.
func ThisSystem() System { return System{OpenFiles: openFiles(), Remote: remote} }
