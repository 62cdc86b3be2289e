// Package api holds v1.txt, the exported names that outside programs may rely
// on, and the test that keeps the code to it. It has no code of its own.
package api
