package htmltext

import (
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// linksUpTo is the length of text after which links are left out.
const linksUpTo = 4 << 20

// Page returns a page's title, and its main text with a little Markdown.
func Page(source string, base *url.URL) (title, text string, err error) {
	doc, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return "", "", err
	}
	var mains []*html.Node
	for n := range doc.Descendants() {
		if n.DataAtom == atom.Title && n.Namespace == "" && n.FirstChild != nil && title == "" {
			title = n.FirstChild.Data
		} else if n.DataAtom == atom.Main || attr(n, "role") == "main" {
			mains = append(mains, n)
		}
	}
	for _, n := range append(mains[:min(len(mains), 3)], doc) {
		w := pageWriter{base: base}
		if w.node(n); w.Len() > 0 {
			return title, w.String(), nil
		}
	}
	return title, "", nil
}

// A pageWriter writes a page's elements, and its links in full.
type pageWriter struct {
	writer
	base *url.URL
}

func (w *pageWriter) node(n *html.Node) {
	if n.Type == html.TextNode {
		w.text(n.Data)
		return
	} else if clutter(n) {
		return
	}
	gap := gapRound(n)
	w.space(gap)
	switch n.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		w.marker = strings.Repeat("#", int(n.Data[1]-'0')) + " "
		defer func() { w.marker = "" }()
	case atom.Li:
		w.marker = "- "
		defer func() { w.marker = "" }()
	case atom.Td, atom.Th:
		w.word("|")
		w.space(" ")
	case atom.Pre:
		defer func(was bool) { w.pre = was }(w.pre)
		w.pre = true
	}
	start := w.Len()
	for child := range n.ChildNodes() {
		w.node(child)
	}
	if n.DataAtom == atom.A && w.Len() > start && !w.pre {
		w.link(attr(n, "href"))
	}
	w.space(gap)
}

func (w *pageWriter) link(href string) {
	// The bound matters: each short href repeats the page's whole URL.
	if href = strings.TrimSpace(href); href == "" || href[0] == '#' || w.Len() > linksUpTo {
		return
	}
	if u, err := w.base.Parse(href); err == nil && strings.HasPrefix(u.Scheme, "http") && len(u.String()) <= 300 {
		u.User = nil
		w.WriteString(" <" + u.String() + ">")
	}
}

func gapRound(n *html.Node) string {
	switch n.DataAtom {
	case atom.P, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Pre, atom.Table, atom.Blockquote, atom.Article:
		return "\n\n"
	case atom.Br, atom.Hr, atom.Div, atom.Li, atom.Ul, atom.Ol, atom.Tr, atom.Dt, atom.Dd, atom.Section,
		atom.Header, atom.Figcaption, atom.Caption, atom.Summary, atom.Address:
		return "\n"
	case atom.Td, atom.Th:
		return " "
	}
	return ""
}

// clutter reports whether an element is unseen, or is the furniture of a site.
func clutter(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Head, atom.Title, atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Svg, atom.Iframe, atom.Noframes,
		atom.Nav, atom.Aside, atom.Footer, atom.Dialog, atom.Button, atom.Select:
		return true
	}
	for _, a := range n.Attr {
		switch {
		case a.Key == "hidden", a.Key == "aria-hidden" && a.Val == "true",
			a.Key == "role" && (a.Val == "navigation" || a.Val == "banner" || a.Val == "contentinfo"),
			a.Key == "style" && strings.Contains(strings.ReplaceAll(a.Val, " ", ""), "display:none"):
			return true
		}
	}
	return false
}

func attr(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}
