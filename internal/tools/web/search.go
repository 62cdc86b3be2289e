package web

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/base/wording"
	"github.com/myelin/myelin/internal/tools/transient"
)

const defaultHits, maxHits = 5, 20

// searx is the address of a SearXNG server.
type searx string

type searchArgs struct {
	Query string `json:"query"`
	Limit int    `json:"limit,omitempty"`
}

type hit struct {
	Title string `json:"title"`
	URL   string `json:"url"`
	Text  string `json:"text"`
}

type hits struct {
	Results   []hit  `json:"results"`
	Cut       string `json:"cut,omitempty"`
	Untrusted string `json:"untrusted"`
}

type searxAnswer struct {
	Results []struct{ Title, URL, Content string }
	Failed  []json.RawMessage `json:"unresponsive_engines"`
}

func (s searx) search(ctx context.Context, _ tool.Call, args searchArgs) (hits, error) {
	if strings.TrimSpace(args.Query) == "" {
		return hits{}, tool.Failf("give the words to search for as query")
	}
	answer, err := s.ask(ctx, args.Query)
	if err != nil {
		return hits{}, err
	} else if len(answer.Results) == 0 && len(answer.Failed) > 0 {
		return hits{}, tool.Failf("nothing was found, and %d of the search server's engines did not answer; try other words, or later", len(answer.Failed))
	}
	limit := min(args.Limit, maxHits)
	if limit <= 0 {
		limit = defaultHits
	}
	out := hits{Results: []hit{}, Untrusted: fmt.Sprintf("a web search for %q", shortLine(args.Query, 100))}
	for _, r := range answer.Results[:min(limit, len(answer.Results))] {
		out.Results = append(out.Results, hit{shortLine(r.Title, 200), shortLine(r.URL, 1000), shortLine(r.Content, 300)})
	}
	if len(answer.Results) > limit {
		out.Cut = fmt.Sprintf("%d were found; raise limit (at most %d) or narrow the query", len(answer.Results), maxHits)
	}
	return out, nil
}

func (s searx) ask(ctx context.Context, query string) (answer searxAnswer, err error) {
	const setting = "web.search in topology.yaml to the address of a SearXNG server, as in `web: {search: http://localhost:8888}`"
	u, ok := parseURL(string(s))
	if !ok {
		return answer, tool.Failf("there is no search server; set %s", setting)
	}
	u.Path, u.RawPath = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/search")+"/search", ""
	values := u.Query()
	values.Set("q", query)
	values.Set("format", "json")
	u.RawQuery = values.Encode()

	what := "the search server at " + u.Host
	response, err := get(ctx, configuredClient(), u)
	if err != nil {
		return answer, unreachable(ctx, "cannot reach "+what, err)
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusForbidden {
		return answer, tool.Failf("%s answered 403 Forbidden; add json under search.formats in its settings.yml, and restart it", what)
	} else if response.StatusCode != http.StatusOK {
		return answer, transient.Refused(response, what+" answered "+status(response))
	}
	body, err := readBody(response)
	if err != nil {
		return answer, unreachable(ctx, what, err)
	}
	if json.Unmarshal(wording.WithoutBOM(body), &answer) != nil || answer.Results == nil {
		return answer, tool.Failf("%s did not answer with a list of results; set %s", what, setting)
	}
	return answer, nil
}
