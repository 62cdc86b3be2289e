//go:build !linux && !darwin && !freebsd && !windows

package folder

func openFiles() int { return 0 }

func remote(string) string { return "" }
