package topology

// An MCPServer is one entry under mcpServers, in the shape that other programs
// use. Its tools are named SERVER.TOOL.
type MCPServer struct {
	Type      string            `yaml:"type" json:"type,omitempty" help:"stdio or http; by default, what command or url implies"`
	Command   string            `yaml:"command" json:"command,omitempty" help:"the program that is the server"`
	Args      []string          `yaml:"args" json:"args,omitempty" help:"its arguments"`
	Env       map[string]string `yaml:"env" json:"env,omitempty" help:"variables for the program"`
	URL       string            `yaml:"url" json:"url,omitempty" help:"the address of a server that speaks streamable HTTP"`
	Headers   map[string]string `yaml:"headers" json:"headers,omitempty" help:"sent with each request to it"`
	Disabled  bool              `yaml:"disabled" json:"disabled,omitempty" help:"true leaves the server out"`
	Untrusted bool              `yaml:"untrusted" json:"untrusted,omitempty" help:"its results may hold a stranger's words"`
}

// Web says what the tools http.fetch and web.search may reach.
type Web struct {
	Search string   `yaml:"search" help:"the address of a SearXNG server, for web.search"`
	Allow  []string `yaml:"allow" help:"private addresses that http.fetch may reach: a host, host:port or a range such as 10.0.0.0/8"`
}
