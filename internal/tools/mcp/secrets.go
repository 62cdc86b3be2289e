package mcp

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/base/redact"
)

// inherited are the variables that a program needs to run, and a package manager
// to fetch it.
var inherited = strings.Fields(`
	PATH HOME USER LOGNAME SHELL TERM TMPDIR TZ LANG LANGUAGE LC_* XDG_*
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE
	NPM_CONFIG_* NVM_DIR VOLTA_HOME PNPM_HOME PIP_* PIPX_* UV_* VIRTUAL_ENV JAVA_HOME GOPATH GOPROXY DOCKER_HOST
	SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT TEMP TMP USERNAME USERPROFILE HOMEDRIVE HOMEPATH
	APPDATA LOCALAPPDATA PROGRAMFILES PROCESSOR_ARCHITECTURE`)

// credentials mark those among them that are secrets, such as UV_PUBLISH_TOKEN.
var credentials = []string{"TOKEN", "PASSWORD", "SECRET", "AUTH", "KEY"}

func environment(project []string, own map[string]string) (environ []string) {
	for _, variable := range project {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		if tool.Matches(name, inherited...) && !slices.ContainsFunc(credentials, func(word string) bool { return strings.Contains(name, word) }) {
			environ = append(environ, variable)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		environ = append(environ, name+"="+own[name])
	}
	return environ
}

// redact hides what the server was given in confidence, which it may well repeat
// in an error. Values that are too short to be secrets stay, or no message
// would survive a value such as "1".
func (s *Server) redact(text string) string {
	var secrets []string
	add := func(value string, shortest int) {
		if value = strings.TrimSpace(value); len(value) >= shortest {
			secrets = append(secrets, value)
		}
	}
	for _, value := range s.config.Headers {
		_, token, _ := strings.Cut(value, " ") // after "Bearer"
		add(value, 4)
		add(token, 4)
	}
	for _, value := range s.config.Env {
		add(value, 8)
	}
	if address, err := url.Parse(s.config.URL); err == nil {
		add(address.RawQuery, 4)
		add(address.User.Username(), 8)
		add(address.EscapedPath(), 16) // some services put the key there
	}
	return redact.New("[hidden]", secrets...).Hide(text)
}
