package render_test

import (
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
)

var update = flag.Bool("update", false, "rewrite testdata")

var formats = []string{"text", "json", "markdown", "sarif", "rdjson", "junit", "html", "comment", "brief", "github", "gitlab"}

func named(t testing.TB, name string) verify.Renderer {
	r, err := render.Named(name, nil)
	require.NoError(t, err)
	return r
}

func TestGolden(t *testing.T) {
	for name, r := range map[string]*verify.Report{
		"pass": passed(t), "fail": failed(t), "escalate": escalated(t), "probe": render.FromProbe(probed()), "loop": looped(t),
		"notes":  observed(t, panel.Finding{ID: "silenced", Title: "TestOld was deleted", File: "mean.go", Escalates: true}),
		"claims": refute(t, seats(fake.Finds(zero), fake.Refutes(1), fake.Refutes(1, 2)), "Mean never panics", "Mean rounds down", "Mean is pure"),
	} {
		t.Run(name, func(t *testing.T) {
			var got txtar.Archive
			for _, format := range []string{"text", "markdown", "comment", "junit"} {
				got.Files = append(got.Files, txtar.File{Name: format, Data: []byte(rendered(t, named(t, format), r))})
			}
			file := filepath.Join("testdata", name+".txtar")
			if *update {
				require.NoError(t, os.WriteFile(file, txtar.Format(&got), 0o666))
			}
			want, err := os.ReadFile(file)
			require.NoError(t, err)
			assert.Equal(t, strings.ReplaceAll(string(want), "\r\n", "\n"), string(txtar.Format(&got)))
		})
	}
}

func TestNamed(t *testing.T) {
	_, err := render.Named("pdf", nil)
	for _, name := range formats {
		assert.ErrorContains(t, err, name)
		assert.ErrorContains(t, named(t, name).Render(io.Discard, nil), "no report")
	}
}

func TestNoFormatShowsUnreviewedAsClean(t *testing.T) {
	r := hunt(t, all(fake.Fails(errTimedOut)))
	for _, name := range formats {
		out := rendered(t, named(t, name), r)
		assert.Contains(t, out, "only 0 of 3 seats answered", name)
		assert.Contains(t, out, "timed out", name)
		assert.NotContains(t, out, "PASS", name)
	}
}

func TestFromProbe(t *testing.T) {
	result := probed()
	assert.ErrorIs(t, render.FromProbe(result).Err(), verify.ErrFailed)
	result.Criteria = result.Criteria[:1]
	assert.ErrorIs(t, render.FromProbe(result).Err(), verify.ErrEscalated)
	result.Invariants = nil
	assert.NoError(t, render.FromProbe(result).Err())
	assert.ErrorContains(t, render.FromProbe(&probe.Result{}).Err(), "nothing was checked")
	assert.ErrorContains(t, render.FromProbe(nil).Err(), "nothing was checked")
}

func TestHide(t *testing.T) {
	r := looped(t)
	for shown, hide := range map[string]render.Hide{"12.3k": {Tokens: true}, "4.2s": {Time: true}, "0.25": {Cost: true}, "67%": {Cost: true}} {
		for _, with := range []func(render.Hide) verify.Renderer{
			func(h render.Hide) verify.Renderer { return render.Text{Hide: h} },
			func(h render.Hide) verify.Renderer { return render.Markdown{Hide: h} },
			func(h render.Hide) verify.Renderer { return render.Comment{Hide: h} },
			func(h render.Hide) verify.Renderer { return render.HTML{Hide: h} },
		} {
			assert.Contains(t, rendered(t, with(render.Hide{}), r), shown)
			assert.NotContains(t, rendered(t, with(hide), r), shown)
		}
	}
}

func TestTextOptions(t *testing.T) {
	r := failed(t)
	r.Confirmed[0].Evidence = strings.Repeat("line\n", 30) + "the last line"
	plain, colored := rendered(t, render.Text{}, r), rendered(t, render.Text{Color: true}, r)
	assert.Contains(t, colored, "\x1b[31m✗ FAIL\x1b[0m")
	assert.Equal(t, plain, regexp.MustCompile("\x1b\\[\\d+m").ReplaceAllString(colored, ""), "colour moves nothing")

	assert.Contains(t, plain, "and 21 more")
	for _, detail := range []string{"the last line", "A scripted attack.", "silent", "Files changed"} {
		assert.NotContains(t, plain, detail)
		assert.Contains(t, rendered(t, render.Text{Detailed: true}, r), detail)
	}
	for line := range strings.Lines(rendered(t, render.Text{Width: 72}, escalated(t))) {
		assert.LessOrEqual(t, len([]rune(line)), 73, line)
	}
}

func TestCommitsAreShortened(t *testing.T) {
	r := &verify.Report{Base: strings.Repeat("a", 40), Head: strings.Repeat("b", 64) + "+uncommitted"}
	assert.Contains(t, rendered(t, render.Text{}, r), " aaaaaaa..bbbbbbb+uncommitted\n")
}

func TestWantsColor(t *testing.T) {
	t.Setenv("NO_COLOR", "")
	t.Setenv("TERM", "xterm")
	for _, name := range []string{os.DevNull, "doc.go"} {
		f, err := os.Open(name)
		require.NoError(t, err)
		assert.False(t, render.WantsColor(f), name)
		f.Close()
	}
	terminal, err := os.Open("/dev/ptmx")
	if err != nil {
		t.Skip("there is no pseudo-terminal: ", err)
	}
	defer terminal.Close()
	assert.True(t, render.WantsColor(terminal))
	t.Setenv("TERM", "dumb")
	assert.False(t, render.WantsColor(terminal))
	t.Setenv("TERM", "xterm")
	t.Setenv("NO_COLOR", "1")
	assert.False(t, render.WantsColor(terminal))
}

func TestCommentFits(t *testing.T) {
	r := crowded(t, 100)
	r.Confirmed[1].Evidence, r.Headline = strings.Repeat("é`", 1<<16), strings.Repeat("<é", 1000)
	for _, limit := range []int{200, 3000, 12_000} {
		out := rendered(t, render.Comment{MaxBytes: limit}, r)
		assert.LessOrEqual(t, len(out), limit)
		assert.True(t, strings.HasPrefix(out, "## crossexam: ✗ FAIL\n"))
		assert.Contains(t, out, "left out")
		assert.Zero(t, strings.Count(out, "\n```")%2, "a fence is left open")
	}
	assert.Greater(t, len(rendered(t, render.Comment{MaxBytes: 12_000}, r)), 11_800, "the room is used")
	assert.NotContains(t, rendered(t, render.Comment{}, r), "left out")
	assert.ErrorContains(t, render.Comment{MaxBytes: 199}.Render(io.Discard, r), "200")
}

func TestHTML(t *testing.T) {
	r := failed(t)
	elsewhere := r.Confirmed[0]
	elsewhere.File, elsewhere.Title = "caller.go", "A caller breaks"
	r.Confirmed = append(r.Confirmed, elsewhere)
	page := rendered(t, render.HTML{}, r)
	assert.Regexp(t, `return sum / len\(xs\)</code></div>\s*<details class="card bad" id="f1" open>`, page)
	assert.Regexp(t, `(?s)Outside the Diff.*A caller breaks`, page)
	assert.Equal(t, 3, strings.Count(page, `<details class="card`), "each finding is shown once")
	assert.NotRegexp(t, `<script|<link|<img|src=|url\(|@import|href="[^#]`, page)

	r.Confirmed[0].Line = 5000
	assert.Contains(t, rendered(t, render.HTML{}, r), `<code>}</code></div>`+"\n"+`<details class="card bad" id="f1"`, "it follows its file")

	r.Diff[0].Patch = "@@ -0,0 +1,3000 @@\n" + strings.Repeat("+x\n", 3000)
	r.Confirmed, r.Unconfirmed = nil, nil
	assert.Contains(t, rendered(t, render.HTML{}, r), "1001 more lines are not shown.")
}

func BenchmarkThousandFindings(b *testing.B) {
	r := crowded(b, 1000)
	for _, name := range formats {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				rendered(b, named(b, name), r)
			}
		})
	}
}
