package natstest

import (
	"os"

	"github.com/nats-io/nats-server/v2/server"
)

// Main makes a test binary a server that can be killed. Its one argument is a configuration file.
func Main() {
	o, err := server.ProcessConfigFile(os.Args[1])
	if err != nil {
		server.PrintAndDie(err.Error())
	}
	s, err := server.NewServer(o)
	if err != nil {
		server.PrintAndDie(err.Error())
	}
	s.ConfigureLogger()
	s.Start()
	s.WaitForShutdown()
}
