//go:build !linux

package main

import "log"

func main() { log.Fatal("speed needs inotify and /proc; run it on Linux") }
