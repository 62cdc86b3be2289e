package circuit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/htmlindex"
)

const logNode = `{id: n, watch: ["in/*.log"]}`

func encoded(t *testing.T, encoding, text string) string {
	enc, err := htmlindex.Get(encoding)
	require.NoError(t, err)
	text, err = enc.NewEncoder().String(text)
	require.NoError(t, err)
	return text
}

func TestTailedLinesAreCleanTextHoweverTheyAreWritten(t *testing.T) {
	t.Parallel()
	const clean = "ERROR 上不\n\nb\n" // in UTF-16 these two have the bytes of LF and CR
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, log := range map[string]struct{ encoding, content string }{
		"CRLF":     {"", crlf},
		"CR":       {"", strings.ReplaceAll(clean, "\n", "\r")},
		"mark":     {"", "\ufeff" + clean},
		"colours":  {"", "\x1b[1;31mERROR\x1b(B\x1b[m \x1b]8;;file:///a\x1b\\上不\x1b]8;;\a\x1b[K\n\nb\n"},
		"hole":     {"", "\x00\x00\x00" + clean},
		"UTF-16LE": {"", encoded(t, "utf-16le", "\ufeff"+crlf)},
		"UTF-16BE": {"gbk", encoded(t, "utf-16be", "\ufeff"+crlf)},
		"no mark":  {"utf-16le", encoded(t, "utf-16le", clean)},
		"GBK":      {"gbk", encoded(t, "gbk", crlf)},
		"UTF-8":    {"gbk", clean},
	} {
		for _, piece := range []int{1, len(log.content)} {
			t.Run(fmt.Sprint(name, " by ", piece), func(t *testing.T) {
				options := "tail: true"
				if log.encoding != "" {
					options += ", encoding: " + log.encoding
				}
				r := mountedRig(t, options, logNode)
				r.run()
				for at := 0; at < len(log.content); at += piece {
					r.add(appLog, log.content[at:at+piece])
					r.idle()
				}
				assert.Equal(t, clean, r.lines())
				assert.Empty(t, r.glob("errors/*/*"))
			})
		}
	}
}

func TestABadByteInALogIsMarkedAndReportedOnce(t *testing.T) {
	r := mountedRig(t, "tail: true", logNode)
	r.add(appLog, "before\nERROR caf\xe9 shut\nafter\n")
	r.run()
	r.add(appLog, "\xe9\n")
	assert.Equal(t, "before\nERROR caf\ufffd shut\nafter\n\ufffd\n", r.lines())
	assert.Contains(t, r.only("errors/kernel/*"), "encoding: gbk")
	assert.Equal(t, 1, r.SetAside())
}

func TestALongLineIsCutAndItsRestLeftOut(t *testing.T) {
	t.Parallel()
	tailing(t, func(r *rig, meanwhile func(func())) {
		meanwhile(func() { r.add(appLog, "ERROR "+strings.Repeat("上", 300_000)) })
		r.idle()
		meanwhile(func() { r.add(appLog, strings.Repeat("x", 600_000)+"\r\nnext\n") })
		got := strings.SplitAfter(r.lines(), "\n")
		require.Len(r.t, got, 4)
		assert.LessOrEqual(r.t, len(got[1]), 256<<10)
		assert.Equal(r.t, "ERROR  [cut: the line is over 262144 bytes]\nnext\n", strings.ReplaceAll(got[1], "上", "")+got[2])
		assert.Empty(r.t, r.glob("errors/*/*"))
	})
}

func TestNoAppendOfALogPassesMaxFile(t *testing.T) {
	r := mountedRig(t, "tail: true, encoding: windows-1252", logNode)
	r.limits += ", max_file: 1KB"
	r.add(appLog, strings.Repeat("\x80\x80\x80\n", 500))
	r.run()
	assert.Equal(t, strings.Repeat("€€€\n", 500), r.lines())
	for _, lines := range r.received.after("n in/app.log=") {
		assert.LessOrEqual(t, len(lines), 1024)
	}
}
