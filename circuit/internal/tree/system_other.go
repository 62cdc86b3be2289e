//go:build !linux && !darwin && !freebsd && !windows

package tree

func openFiles() int { return 0 }

func remote(string) string { return "" }
