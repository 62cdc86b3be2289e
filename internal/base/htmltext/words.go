package htmltext

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/myelin/myelin/internal/base/wording"
)

// WordsIfHTML is for RSS, which does not say whether a text is HTML. One with
// no HTML tag is plain, so that List<String> keeps its brackets.
func WordsIfHTML(text string) string {
	for tokens := html.NewTokenizer(strings.NewReader(text)); ; {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			return html.UnescapeString(text)
		}
		if t := tokens.Token(); kind == html.CommentToken || kind == html.EndTagToken || standsAlone(t.DataAtom) {
			return Words(text)
		}
	}
}

// standsAlone reports whether HTML often has this tag with no end tag.
func standsAlone(tag atom.Atom) bool {
	return tag == atom.P || tag == atom.Br || tag == atom.Hr || tag == atom.Img || tag == atom.Li || tag == atom.Div || tag == atom.A
}

// Words reduces a fragment to its words, with an empty line between paragraphs.
// It builds no tree, since a fragment may be XHTML, or cut off anywhere.
func Words(source string) string {
	var w writer
	var unseen atom.Atom // the open element whose content is not for reading
	for tokens := html.NewTokenizer(strings.NewReader(source)); tokens.Next() != html.ErrorToken; {
		switch t := tokens.Token(); {
		case t.Type == html.SelfClosingTagToken:
			tokens.NextIsNotRawText() // XHTML may close any element so
			w.space(gapAt(t.DataAtom))
		case unseen != 0:
			if t.Type == html.EndTagToken && t.DataAtom == unseen {
				unseen = 0
			}
		case t.Type == html.TextToken:
			w.text(t.Data)
		case t.Type == html.StartTagToken && hidden(t.DataAtom):
			unseen = t.DataAtom
		case t.DataAtom == atom.Br && w.gap == "\n":
			w.space("\n\n")
		default:
			if t.DataAtom == atom.Pre {
				w.pre = t.Type == html.StartTagToken
			}
			w.space(gapAt(t.DataAtom))
		}
	}
	return strings.TrimSpace(wording.Printable(w.String()))
}

func gapAt(tag atom.Atom) string {
	switch tag {
	case atom.P, atom.Div, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Pre, atom.Blockquote,
		atom.Ul, atom.Ol, atom.Dl, atom.Table, atom.Hr, atom.Section, atom.Article, atom.Figure, atom.Header, atom.Footer, atom.Aside:
		return "\n\n"
	case atom.Br, atom.Li, atom.Tr, atom.Dt, atom.Dd, atom.Figcaption, atom.Caption, atom.Summary:
		return "\n"
	case atom.Td, atom.Th:
		return " "
	}
	return ""
}

func hidden(tag atom.Atom) bool {
	switch tag {
	case atom.Script, atom.Style, atom.Title, atom.Template, atom.Svg, atom.Iframe, atom.Noscript, atom.Noembed, atom.Noframes:
		return true
	}
	return false
}
