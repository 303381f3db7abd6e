package render_test

import (
	"encoding/xml"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
)

func TestInert(t *testing.T) {
	for text, want := range map[string]string{
		"std::vector, größe, 👩‍💻\n\tok": "std::vector, größe, 👩‍💻\n\tok",
		"\x1b[31mred\a\r\x00\x7f":       `\x1b[31mred\x07\x0d\x00\x7f`,
		"a\r\nb":                        "a\nb",
		"\u009b\u202e\u2066\u2028":      `\u009b\u202e\u2066\u2028`,
		"tag\U000e0041\xff":             `tag\U000e0041` + "\ufffd",
		"x\n \u00a0::error::y":          "x\n \u00a0: :error::y",
		"a ###[group] ##VSO[task]":      "a ### [group] ## VSO[task]",
	} {
		assert.Equal(t, want, render.Inert(text))
	}
	assert.Equal(t, ": :a ✓ PASS", render.InertLine("\n ::a\r\n✓\tPASS\n"))
}

func TestMarkdownKeepsText(t *testing.T) {
	r := passed(t)
	for text, want := range map[string]string{
		"call `f(a[0], *p)` twice":      "call `f(a[0], *p)` twice",
		"snake_case but _not_ *this*":   `snake_case but \_not\_ \*this\*`,
		"![x](y) <b>&amp; a|b ~s~ $x$":  `!\[x\](y) &lt;b&gt;&amp;amp; a\|b &#126;s&#126; &#36;x&#36;`,
		"@all https://x.test fixes #12": "`@all` `https://x.test` fixes `#12`",
		"`a`@all`b` stray ` tick":       "`a@allb` stray &#96; tick",
		"`a || b`":                      "`a` \\|\\| `b`",
		"1. first":                      "1&#46; first",
		"/close\n---":                   "&#47;close ---",
	} {
		r.Headline = text
		assert.Contains(t, rendered(t, render.Markdown{}, r), "\n\n"+want+"\n\n", text)
	}
	r = failed(t)
	r.Confirmed[0].Evidence = "````\n# out"
	assert.Contains(t, rendered(t, render.Markdown{}, r), "`````text\n````\n# out\n`````\n")
}

var live = regexp.MustCompile(`(?m)[\x00-\x08\x0b-\x1f\x7f-\x9f\x{202a}-\x{202e}\x{2066}-\x{2069}]|^\s*::|##\[|##vso\[`)

// FuzzText puts one text in place of every string of a report.
func FuzzText(f *testing.F) {
	for _, seed := range []string{
		"", " ", "::", "#", "#[", "a | b <script>alert(1)</script> \x1b[31m ]]> \n::error::x\n# Heading", "\xff\ufffe\x00", "`", "```\n\u202e",
		strings.Repeat("w", 90) + " ::stop-commands::x", `"##[error]\`, "\u0085::x", "@@ -1 +1 @@\n+\x1b\n",
	} {
		f.Add(seed)
	}
	whole, loop := escalated(f), looped(f)
	whole.Confirmed, whole.Probe, whole.Rounds, whole.Loop = failed(f).Confirmed, probed(), loop.Rounds, loop.Loop
	f.Fuzz(func(t *testing.T, text string) {
		r := deep.Map(whole, func(string) string { return text })
		r.Outcome = verify.Fail
		for _, name := range formats {
			out := rendered(t, named(t, name), r)
			require.True(t, utf8.ValidString(out), name)
			if name == "github" {
				out = annotation.ReplaceAllString(out, "$2") // its own commands
			}
			require.Empty(t, live.FindString(out), name)
		}
		require.NoError(t, xml.Unmarshal([]byte(rendered(t, render.JUnit{}, r)), new(struct{})))

		r = deep.Copy(whole)
		r.Headline = strings.ToValidUTF8(text, "?")
		saved := rendered(t, render.JSON{}, r)
		read, err := verify.ReadReport(strings.NewReader(saved))
		require.NoError(t, err)
		require.Equal(t, r.Headline, read.Headline)
		require.Equal(t, saved, rendered(t, render.JSON{}, read))
	})
}
