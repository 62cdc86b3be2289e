// Package powercut is a disk, for tests on Linux, that knows what has been synced
// and can lose the rest. It promises less than most file systems do: a file's
// content and each of its names are durable separately, and in no order. It knows
// SQLite's files by their names, and nothing else of what any file means.
package powercut
