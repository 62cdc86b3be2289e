// Command speed measures Myelin from outside, as `make bench` and `make soak`.
// It drops files into a folder and waits for them in another, so the same
// driver serves Myelin, the peers and the floor. It needs Linux, for inotify
// and /proc, and must import none of Myelin's packages.
package main
