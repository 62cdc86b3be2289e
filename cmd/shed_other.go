//go:build !linux

package cmd

func shedPages() {}
