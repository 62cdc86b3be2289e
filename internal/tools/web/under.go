package web

import (
	"encoding/json"
	"maps"
	"net/url"
	"strings"

	"github.com/myelin/myelin/bridge/tool"
)

// resolve puts a model's path and query on an endpoint's URL, whose own query wins.
func resolve(base *url.URL, path string, query map[string]json.RawMessage) (*url.URL, error) {
	outside := tool.Failf("the path %.200q is not under the endpoint; give one such as /items/7, with no host and no dot segments", path)
	ref, err := url.Parse("/" + strings.TrimPrefix(path, "/"))
	if err != nil || ref.Host != "" || strings.Contains(ref.Path, "://") {
		return nil, outside
	}
	u := *base
	if ref.Path != "/" {
		u.Path = strings.TrimRight(base.Path, "/") + ref.Path
		u.RawPath = strings.TrimRight(base.EscapedPath(), "/") + ref.EscapedPath()
	}
	if !under(base, &u) {
		return nil, outside
	}
	values := ref.Query()
	for key, value := range query {
		var list []json.RawMessage
		if json.Unmarshal(value, &list) != nil {
			list = []json.RawMessage{value}
		}
		for _, item := range list {
			text := string(item)
			_ = json.Unmarshal(item, &text) // what is not a string goes as it was written
			values.Add(key, text)
		}
	}
	maps.Copy(values, base.Query())
	u.RawQuery = values.Encode()
	return &u, nil
}

// under reports whether u is base or lies below it, however the server reads its path.
func under(base, u *url.URL) bool {
	rest, ok := strings.CutPrefix(u.Path+"/", strings.TrimRight(base.Path, "/")+"/")
	if !ok || u.Scheme != base.Scheme || !strings.EqualFold(u.Host, base.Host) {
		return false
	}
	// Some servers decode twice, take a backslash for a slash, or drop what follows a semicolon.
	rest = strings.NewReplacer("%2e", ".", "%2f", "/", "%5c", "/", `\`, "/", ";", "/").Replace(strings.ToLower(rest))
	return !strings.Contains("/"+rest, "/../")
}
