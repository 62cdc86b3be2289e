// Command myelin runs always-on agents as a circuit of files.
package main

import "github.com/myelin/myelin/cmd"

func main() { cmd.Main(cmd.Extensions{}) }
