package main

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// The picture's size, the edges of its axes, and the room that a line's label needs.
const (
	width, height            = 1020, 550
	left, right, top, bottom = 90.0, 640.0, 80.0, 430.0
	labelHeight              = 38.0
)

// strokes are from Okabe and Ito's palette, and differ in their dashes too, so that
// lines can be told apart without colour and where they lie on each other.
var strokes = []string{
	`stroke="#000000"`,
	`stroke="#E69F00" stroke-dasharray="10 4"`,
	`stroke="#0072B2"`,
	`stroke="#CC79A7" stroke-dasharray="3 3"`,
	`stroke="#009E73" stroke-dasharray="10 3 3 3"`,
}

// plot draws the tokens that each mode has spent by the end of each round, as SVG.
func (c comparison) plot() string {
	most := int64(1)
	for _, m := range c.modes {
		most = max(most, m.total.tokens())
	}
	step := tickStep(most)
	ceiling := (most + step - 1) / step * step
	x := func(round int) float64 { return left + (right-left)*float64(round)/float64(len(c.kinds)-1) }
	y := func(tokens int64) float64 { return bottom - (bottom-top)*float64(tokens)/float64(ceiling) }

	var b strings.Builder
	draw := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	text := func(x, y float64, attributes, words string) {
		draw(`<text x="%.1f" y="%.1f" %s>%s</text>`, x, y, attributes, html.EscapeString(words))
	}
	const title = "Tokens spent so far, round by round"
	draw(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="sans-serif" font-size="13">`, width, height)
	draw(`<title>%s</title><rect width="100%%" height="100%%" fill="white"/>`, title)
	text(left, 30, `font-size="18" font-weight="bold"`, title)
	text(left, 52, `fill="#555"`, fmt.Sprintf("Prompt and output tokens, summed over %d of %d incidents. Model: %s", c.finished, c.of, c.Model))
	for tokens := int64(0); tokens <= ceiling; tokens += step {
		draw(`<path d="M%g %.1fH%g" stroke="#ddd"/>`, left, y(tokens), right)
		text(left-8, y(tokens)+4, `text-anchor="end"`, humanize.Comma(tokens))
	}
	for n, kind := range c.kinds {
		draw(`<path d="M%.1f %gv5" stroke="#555"/>`, x(n), bottom)
		text(x(n), bottom+20, fmt.Sprintf(`text-anchor="end" transform="rotate(-35 %.1f %g)"`, x(n), bottom+20), fmt.Sprintf("%d. %s", n+1, kind))
	}
	ends := make([]float64, len(c.modes))
	for i, m := range c.modes {
		ends[i] = y(m.total.tokens())
	}
	for i, at := range spread(ends) {
		m, stroke := c.modes[i], strokes[i%len(strokes)]
		var points []string
		var spent int64
		for n, t := range m.byRound {
			spent += t.tokens()
			points = append(points, fmt.Sprintf("%.1f,%.1f", x(n), y(spent)))
		}
		draw(`<polyline points="%s" fill="none" stroke-width="2.5" %s/>`, strings.Join(points, " "), stroke)
		draw(`<path d="M%g %.1fL%g %.1f" stroke="#999"/>`, right+3, ends[i], right+22, at)
		draw(`<path d="M%g %.1fh24" stroke-width="2.5" %s/>`, right+25, at, stroke)
		text(right+55, at+4, `font-weight="bold"`, m.title)
		text(right+55, at+20, `fill="#555"`, fmt.Sprintf("%s tokens, cause named %s", humanize.Comma(spent), m.total.share(m.total.named)))
	}
	draw(`</svg>`)
	return b.String()
}

// tickStep returns a round number that divides an axis into at most six parts.
func tickStep(most int64) int64 {
	for power := int64(1); ; power *= 10 {
		for _, step := range []int64{power, 2 * power, 5 * power} {
			if 6*step >= most {
				return step
			}
		}
	}
}

// spread moves labels apart, in their order, and keeps them above the axis.
func spread(wanted []float64) []float64 {
	at, order := slices.Clone(wanted), make([]int, len(wanted))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(at[a], at[b]) })
	limit := math.Inf(-1)
	for _, i := range order {
		at[i] = max(at[i], limit)
		limit = at[i] + labelHeight
	}
	limit = bottom
	for _, i := range slices.Backward(order) {
		at[i] = min(at[i], limit)
		limit = at[i] - labelHeight
	}
	return at
}
