package feed

import (
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// wordsIfHTML is for RSS, which does not say whether a text is HTML. One with
// no HTML tag is plain, so that List<String> keeps its brackets.
func wordsIfHTML(text string) string {
	for tokens := html.NewTokenizer(strings.NewReader(text)); ; {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			return html.UnescapeString(text)
		}
		if t := tokens.Token(); kind == html.CommentToken || kind == html.EndTagToken || standsAlone(t.DataAtom) {
			return words(text)
		}
	}
}

// standsAlone reports whether HTML often has this tag with no end tag.
func standsAlone(tag atom.Atom) bool {
	return tag == atom.P || tag == atom.Br || tag == atom.Hr || tag == atom.Img || tag == atom.Li || tag == atom.Div || tag == atom.A
}

// words reduces HTML to its words, with an empty line between paragraphs.
func words(source string) string {
	var w writer
	var unseen atom.Atom // the open element whose content is not for reading
	pre := false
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
			w.text(t.Data, pre)
		case t.Type == html.StartTagToken && hidden(t.DataAtom):
			unseen = t.DataAtom
		case t.DataAtom == atom.Br && w.gap == "\n":
			w.space("\n\n")
		default:
			if t.DataAtom == atom.Pre {
				pre = t.Type == html.StartTagToken
			}
			w.space(gapAt(t.DataAtom))
		}
	}
	return strings.TrimSpace(printable(w.String()))
}

// A writer holds white space back until a word follows, so that none piles up.
type writer struct {
	strings.Builder
	gap string
}

func (w *writer) text(text string, pre bool) {
	for _, r := range text {
		if !pre && unicode.IsSpace(r) {
			w.space(" ")
			continue
		}
		w.WriteString(w.gap)
		w.WriteRune(r)
		w.gap = ""
	}
}

func (w *writer) space(gap string) {
	if w.gap == "" || strings.Count(gap, "\n") > strings.Count(w.gap, "\n") {
		w.gap = gap
	}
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

// printable drops control characters, which XML forbids and a terminal obeys.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || r == 0xFFFE || r == 0xFFFF {
			return -1
		}
		return r
	}, text)
}
