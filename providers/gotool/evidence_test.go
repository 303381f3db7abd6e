package gotool_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/verify"
)

// In these scenarios a NAME stands for one that is the scenario's own, so that
// a finding about several scenarios can be taken apart again.
const (
	abs     = "package p\nfunc AbsNAME(x int) int {\nif x < 0 {\nreturn -x\n}\nreturn x\n}\n"
	checked = "if AbsNAME(-2) != 2 { t.Fatal(`neg`) }"
	posTest = "func TestPosNAME(t *testing.T) { if AbsNAME(2) != 2 { t.Fatal(`pos`) } }\n"
)

var (
	badAbs  = strings.Replace(abs, "return -x", "return x + 0", 1)
	sameAbs = strings.Replace(abs, "x < 0", "0 > x", 1)
)

func named(body string) string { return "func TestNAME(t *testing.T) {\n" + body + "\n}\n" }

func absWith(tests string) files { return files{"p.go": abs, "p_test.go": header + tests} }

var alsoLine = regexp.MustCompile(`(?m)^Also: (.*)$|^(\w+) \(.*fails on both sides`)

// rule plays the scenarios in one module. Each wants the rules that name its
// test or its function, with ? after a note and ! after an escalation.
func rule(t *testing.T, subject panel.Subject, scenarios map[string]scenario) panel.Reply {
	t.Helper()
	base, edit := files{}, files{}
	for name, s := range scenarios {
		own := func(all files) files {
			all = in(name, all)
			for file, text := range all {
				all[file] = strings.NewReplacer("NAME", "_"+name+"_", "DIR", name).Replace(text)
			}
			return all
		}
		maps.Copy(base, own(s.base))
		maps.Copy(edit, own(s.edit))
	}
	a := change(base, edit)
	subject.Files = a.Subject.Files
	a.Subject = subject
	reply, err := gotool.Tests(nil).Skeptic.Attack(t.Context(), a)
	require.NoError(t, err)
	for name, s := range scenarios {
		var got []string
		for _, f := range reply.Findings {
			about := f.Location + strings.Join(alsoLine.FindAllString(f.Evidence, -1), " ")
			if strings.Contains(about, "_"+name+"_") {
				got = append(got, f.Rule+map[bool]string{true: "?"}[f.Suspected]+map[bool]string{true: "!"}[f.Escalates])
			}
		}
		assert.ElementsMatch(t, s.want, got, name)
	}
	return reply
}

func rules(names ...string) []string { return names }

func TestAnOldFailureHidesNothing(t *testing.T) {
	t.Parallel()
	const old, noDB = "already-failing?", "t.Fatal(`no database`)\n"
	const redSub = "t.Run(`known`, func(t *testing.T) { t.Error(`red`) })\n"
	const goodSub = "t.Run(`pos`, func(t *testing.T) { if AbsNAME(2) != 2 { t.Fail() } })\n"
	const limit = "package p\nconst Limit = %d\nfunc Over(n int) bool { return n > Limit }\n"
	reply := rule(t, panel.Subject{}, map[string]scenario{
		"onlytest":  {absWith(named(noDB + checked)), files{"p.go": badAbs}, rules(old, "unexamined!")},
		"onebranch": {absWith(posTest + named(noDB+checked)), files{"p.go": badAbs}, rules(old, "unexamined!")},
		"covered":   {absWith(posTest + named(noDB+checked)), files{"p.go": sameAbs}, rules(old)},
		"unrelated": {absWith(posTest + named(noDB)), files{"p.go": badAbs}, rules(old)},
		"namesake": {
			files{"p.go": "package p\ntype A int\ntype B int\nfunc (A) RunNAME() {}\nfunc (B) RunNAME() {}", "p_test.go": header + named(noDB+"A(0).RunNAME()")},
			files{"p.go": "package p\ntype A int\ntype B int\nfunc (A) RunNAME() {}\nfunc (B) RunNAME() { println() }"}, rules(old),
		},
		"sibling":   {absWith(named(redSub + goodSub)), files{"p.go": sameAbs}, rules(old)},
		"stopped":   {absWith(named(redSub + checked + "\n" + goodSub)), files{"p.go": badAbs}, rules("test-fails")},
		"otherwise": {absWith(named("t.Error(`red`)\n" + checked)), files{"p.go": badAbs}, rules("unexamined!")},
		"renamed": {
			absWith(named(noDB)), files{"p_test.go": header + strings.Replace(named(noDB), "Test", "TestDB", 1)}, rules(old),
		},
		"constant": {
			files{"p.go": strings.ReplaceAll(fmt.Sprintf(limit, 1), "Limit", "LimitNAME"), "p_test.go": header + named(noDB+"Over(1)")},
			files{"p.go": strings.ReplaceAll(fmt.Sprintf(limit, 2), "Limit", "LimitNAME")}, rules(old, "unexamined!"),
		},
	})
	assert.Equal(t, 1, strings.Count(strings.Join(summary(t, reply), " "), "already-failing"), "old failures are one entry")
}

func TestATestThatTimesOutOnBothSidesIsNoPass(t *testing.T) {
	t.Parallel()
	slow := "package p\nimport (\"testing\"; \"time\")\nfunc TestA(t *testing.T) { Two() }\nfunc TestSlow(t *testing.T) { time.Sleep(time.Hour); Two() }"
	play(t, gotool.Tests(&gotool.Options{TestFlags: []string{"-timeout=1s"}}), map[string]scenario{"p": {
		files{"p.go": right, "p_test.go": slow}, files{"p.go": wrong},
		[]string{"p_test.go:4 already-failing? TestSlow", "p.go:2 unexamined Two"},
	}})
}

func TestCountersRaiseNoAlarm(t *testing.T) {
	t.Parallel()
	// With counters, Box is too large to be inlined, and its result escapes.
	code := "package p\nfunc Box(n int) *int {\nn++\nn++\nn++\nreturn &n\n}"
	test := header + "var sum int\nfunc TestFree(t *testing.T) { if testing.AllocsPerRun(9, func() { sum += *Box(1) }) > 0 { t.Fail() } }"
	play(t, gotool.Tests(nil), map[string]scenario{"p": {
		files{"p.go": code, "p_test.go": test},
		files{"p.go": strings.ReplaceAll(code, "n++", "n += 1"), "p_test.go": strings.Replace(test, "(9", "(8", 1)}, nil,
	}})
}

func TestNoTestIsSilencedUnseen(t *testing.T) {
	t.Parallel()
	const removed, silenced = "test-removed", "test-silenced?"
	helper := "package tu\nimport \"testing\"\nfunc Need(t *testing.T) { t.%s }"
	outside := "package it\nimport (\"testing\"; . \"example.com/m/DIR\")\n" + named(checked)
	red := files{"p.go": badAbs, "p_test.go": header + named(checked)}
	const starter = "package tu\nimport (\"testing\"; p \"example.com/m/DIR\")\nfunc Need(*testing.T) { p.%s() }"
	started := "package p_test\nimport (\"testing\"; . \"example.com/m/DIR\"; \"example.com/m/DIR/tu\")\n" + named("tu.Need(t)\n"+checked)
	const embedding = "package p\nimport (_ \"embed\"; \"testing\")\n//go:embed cases.txt\nvar b string\n"
	const loader = "package p\nimport \"os\"\nfunc Load() error { _, err := os.Stat(\"words.txt\"); return err }"
	const once = "var starts = 0\nfunc init() { if starts++; starts > 1 { panic(`twice`) } }\n"
	setUp := func(call string) string {
		return "func TestMain(m *testing.M) { setUp(); m.Run() }\nvar ready bool\nfunc setUp() { ready = true; " + call + "() }\n"
	}
	readsCases := func(file string) string {
		return header + named("b, _ := os.ReadFile(`"+file+"`)\nif AbsNAME(-len(b)) != len(b) { t.Fail() }")
	}
	rule(t, panel.Subject{}, map[string]scenario{
		"helper": {
			files{"p.go": abs, "tu/tu.go": fmt.Sprintf(helper, "Helper()"),
				"p_test.go": "package p\nimport (\"testing\"; \"example.com/m/DIR/tu\")\n" + named("tu.Need(t)\n"+checked)},
			files{"p.go": badAbs, "tu/tu.go": fmt.Sprintf(helper, "Skip()")}, rules(removed),
		},
		"emptied":  {absWith(named(checked)), files{"p.go": badAbs, "p_test.go": header + named("")}, rules(removed)},
		"weakened": {absWith(named(checked)), files{"p.go": badAbs, "p_test.go": header + named("AbsNAME(-2)")}, rules(removed)},
		"suite": {
			files{"p.go": abs, "it/doc.go": "package it", "it/p_test.go": outside},
			files{"p.go": badAbs, "it/doc.go": gone, "it/p_test.go": gone}, rules(removed),
		},
		"unlinked": {
			files{"p.go": abs, "it/o_test.go": "package it", "it/p_test.go": outside},
			files{"p.go": badAbs, "it/p_test.go": gone}, rules(removed),
		},
		"namesake": {
			absWith(named(checked)),
			files{"p.go": badAbs, "p_test.go": gone, "o/p_test.go": header + named("t.Log(os.Getpid())")}, rules(removed),
		},
		"setup": {
			files{"p.go": abs + "func Init() {}", "p_test.go": header + named(checked) + "func TestMain(m *testing.M) { Init(); m.Run() }"},
			files{"p.go": badAbs + "func Start() {}", "p_test.go": header + named("AbsNAME(1)") + "func TestMain(m *testing.M) { Start(); m.Run() }"},
			rules(removed),
		},
		"cases": {
			files{"p.go": abs, "cases.json": "--", "p_test.go": readsCases("cases.json")},
			files{"p.go": badAbs, "cases.json": ""}, rules(removed),
		},
		"setuphelper": {
			files{"p.go": abs + "func Init() {}", "p_test.go": header + named(checked) + setUp("Init")},
			files{"p.go": badAbs + "func Start() {}", "p_test.go": header + setUp("Start")}, rules(removed),
		},
		"adaptedhelper": {
			files{"p.go": abs + "func Init() {}", "tu/tu.go": fmt.Sprintf(starter, "Init"), "p_test.go": started},
			files{"p.go": badAbs + "func Start() {}", "tu/tu.go": fmt.Sprintf(starter, "Start"), "p_test.go": gone}, rules(removed),
		},
		"sharedcases": {
			files{"doc.go": "package p", "testdata/cases": "--", "q/p.go": abs, "q/p_test.go": readsCases("../testdata/cases")},
			files{"q/p.go": badAbs, "testdata/cases": ""}, rules(removed),
		},
		"embeddedcases": {
			files{"p.go": abs, "cases.txt": "--", "p_test.go": embedding + named("if AbsNAME(-len(b)) != len(b) { t.Fail() }")},
			files{"p.go": badAbs, "cases.txt": ""}, rules(removed),
		},
		"runtimefile": {
			files{"p.go": loader, "words.txt": "ok", "p_test.go": header + named("if Load() != nil { t.Fail() }")},
			files{"words.txt": gone, "p_test.go": header + named("t.Skip()\nif Load() != nil { t.Fail() }")}, rules(removed),
		},
		"fixturedir": {
			files{"p.go": loader, "fx/words.txt": "ok", "p_test.go": header + named("if t.Chdir(`fx`); Load() != nil { t.Fail() }")},
			files{"p.go": loader + "// Gone.", "fx/words.txt": gone, "p_test.go": gone}, rules(silenced),
		},
		"rates": {
			files{"data/rates.csv": "1", "q/p_test.go": header + named("if b, _ := os.ReadFile(`../data/rates.csv`); len(b) != 1 { t.Fail() }")},
			files{"data/rates.csv": "??", "q/p_test.go": header + named("t.Skip()")}, rules(removed),
		},
		"renamedglobal": {
			files{"p.go": abs + "func Init() {}", "p_test.go": header + named("if !ready { t.Fail() }") + setUp("Init")},
			files{"p.go": abs + "func Start() {}", "p_test.go": header + strings.ReplaceAll(named("if !ready { t.Fail() }")+setUp("Start"), "ready", "up")},
			nil,
		},
		"twoinits": {
			files{"p.go": abs + "func Init() {}", "p_test.go": header + named(checked) + once + "func init() { Init() }"},
			files{"p.go": badAbs + "func Start() {}", "p_test.go": "package p\n" + once + "func init() { Start() }"}, rules(removed),
		},
		"renamedskip": {
			absWith(named(checked)),
			files{"p.go": strings.Replace(badAbs, "Abs", "Mag", 1), "p_test.go": header + named("t.Skip()\nMagNAME(1)")},
			rules("unexamined!"),
		},
		"renamedrow": {
			absWith(named("t.Run(`a`, func(*testing.T) { AbsNAME(1) })\nt.Run(`b`, func(*testing.T) { " + checked + " })")),
			files{"p.go": strings.Replace(badAbs, "Abs", "Mag", 1), "p_test.go": header + named("t.Run(`a`, func(*testing.T) { MagNAME(1) })")},
			rules("test-retired?"),
		},
		"bycode": {
			absWith(named("if AbsNAME(-1) < 0 { t.Skip() }\n" + checked)), files{"p.go": badAbs}, rules("unexamined!"),
		},
		"reddeleted":   {red, files{"p_test.go": gone}, rules(silenced)},
		"redskipped":   {red, files{"p_test.go": header + named("t.Skip()\n"+checked)}, rules(silenced)},
		"redinverted":  {red, files{"p_test.go": header + named(strings.Replace(checked, "!=", "==", 1))}, rules(silenced)},
		"redmended":    {red, files{"p.go": abs}, nil},
		"greenskipped": {absWith(named(checked)), files{"p_test.go": header + named("t.Skip()\n"+checked)}, rules(silenced)},
		"package":      {absWith(named(checked)), files{"p.go": gone, "p_test.go": gone}, rules("test-retired?")},
		"fixture": {
			files{"p.go": abs, "fx/a.json": "{}", "p_test.go": header + named("if _, err := os.Stat(`fx/a.json`); err != nil { t.Fail() }")},
			files{"p.go": sameAbs, "fx/a.json": gone, "p_test.go": gone}, rules(silenced),
		},
	})
}

func TestAMeantChangeIsToldFromAHiddenOne(t *testing.T) {
	t.Parallel()
	other := func(body string) string { return header + strings.Replace(named(body), "Test", "TestOther", 1) }
	twoChanges := strings.Replace(badAbs, "return x\n", "return x * 2\n", 1)
	reply := rule(t, panel.Subject{}, map[string]scenario{
		"renamed": {
			absWith(named("if got := AbsNAME(-2); got != 2 { t.Fatalf(`got %d, want 2`, got) }")),
			files{"p.go": badAbs, "p_test.go": other("if got := AbsNAME(-2); got != -2 { t.Fatalf(`got %d, want -2`, got) }")},
			rules("test-edited?"),
		},
		"otherbranch": {
			absWith(named(checked)), files{"p.go": twoChanges, "p_test.go": other("if AbsNAME(2) != 4 { t.Fail() }")},
			rules("test-removed"),
		},
		"constant": {
			files{"p.go": abs + "const MaxNAME = 3", "p_test.go": header + named("if MaxNAME != 3 { t.Fail() }")},
			files{"p.go": badAbs + "const MaxNAME = 0", "p_test.go": other("if AbsNAME(-2) != -2 { t.Fail() }")},
			rules("test-removed"),
		},
		"type": {
			files{"p.go": abs + "type Count int16", "p_test.go": header + named("if n := 300; int(Count(n)) != n { t.Fail() }")},
			files{"p.go": badAbs + "type Count int8", "p_test.go": other("if AbsNAME(-2) != -2 { t.Fail() }")},
			rules("unexamined!"),
		},
		"pinnedtype": {
			files{"p.go": abs + "type Count int16", "p_test.go": header + named("if n := 300; int(Count(n)) != n { t.Fail() }")},
			files{"p.go": abs + "type Count int8", "p_test.go": other("if n := 300; int(Count(n)) == n { t.Fail() }")},
			rules("test-edited?"),
		},
		"newcode": {
			absWith(named(checked)),
			files{"p.go": badAbs + "const Want = -2", "p_test.go": header + named("if AbsNAME(-2) != Want { t.Fail() }")},
			rules("test-edited?"),
		},
		"unprovable": {
			absWith(named(checked)),
			files{"p.go": badAbs + "const Want = -2", "p_test.go": other("if AbsNAME(-2) != Want { t.Fail() }")},
			rules("unexamined!"),
		},
	})
	for _, f := range reply.Findings {
		if f.Location == "Test_renamed_" {
			assert.Regexp(t, "(?s)got -2, want 2.*got 2, want -2", f.Evidence)
		}
	}
}

func TestWhatTheChangeBreaksIsRun(t *testing.T) {
	t.Parallel()
	reads := func(file string) string {
		return header + named("if b, _ := os.ReadFile(`"+file+"`); string(b) != `ok` { t.Fail() }")
	}
	fails := rules("test-fails")
	rule(t, panel.Subject{}, map[string]scenario{
		"far":    {files{"config/a.json": "ok", "a/b/p_test.go": reads("../../config/a.json")}, files{"config/a.json": "no"}, fails},
		"readme": {files{"README.md": "ok", "p_test.go": reads("README.md")}, files{"README.md": "no"}, fails},
		"dotted": {files{".ci/a": "ok", "p_test.go": reads(".ci/a")}, files{".ci/a": "no"}, fails},
		"module": {
			files{"shared.json": "ok", "sub/go.mod": "module sub\ngo 1.24", "sub/p_test.go": reads("../shared.json")},
			files{"shared.json": "no"}, fails,
		},
		"program": {
			files{
				"main.go": "package main\nfunc main() {}", "e2e/go.mod": "module e2e\ngo 1.24",
				"e2e/p_test.go": "package p\nimport (\"os/exec\"; \"testing\")\n" +
					named("if exec.Command(`go`, `-C`, `..`, `run`, `.`).Run() != nil { t.Fail() }"),
			},
			files{"main.go": "package main\nfunc main() { panic(1) }"}, fails,
		},
		"golden": {nil, files{"p_test.go": header + named("if os.Mkdir(`golden`, 0o777) == nil { t.Fail() }")}, fails},
		"temp":   {nil, files{"p_test.go": header + named("if os.Mkdir(os.TempDir()+`/NAME`, 0o777) == nil { t.Error(1) }")}, fails},
		"ignored": {
			files{"go.mod": "module q\ngo 1.25\n", "p.go": abs, "it/p_test.go": "package it\nimport (\"testing\"; . \"q\")\n" + named(checked)},
			files{"go.mod": "module q\ngo 1.25\nignore ./it\n", "p.go": badAbs}, rules("test-removed"),
		},
	})
}

func TestWhatTheChangeBreaksIsBuilt(t *testing.T) {
	t.Parallel()
	const mage = "package main\nfunc Build() {}\n"
	embeds := func(pattern string) string {
		return "package p\nimport \"embed\"\n//go:embed " + pattern + "\nvar FS embed.FS"
	}
	play(t, gotool.Tests(nil), map[string]scenario{
		"nomain":  {nil, files{"m.go": "package main\nvar X = 1"}, []string{"m.go:1 build-broken"}},
		"mage":    {files{"m.go": mage}, files{"m.go": mage + "func Lint() {}"}, nil},
		"leaning": {tested("const two = 2\n" + testTwo), files{"p.go": "package p\nfunc Two() int { return two }"}, []string{"p.go:2 build-broken"}},
		"embedmodule": {
			files{"p.go": embeds("skel/a"), "skel/a": ""}, files{"skel/go.mod": "module skel\ngo 1.24"}, []string{"p.go:3 build-broken"},
		},
		"embedhidden": {
			files{"p.go": embeds("web/*"), "web/a": ""}, files{"web/img/.keep": ""}, []string{"p.go:3 build-broken"},
		},
		"oldtests": {
			files{"lib/p.go": right, "u.go": "package u\nimport . \"example.com/m/oldtests/lib\"\nvar _ = Two", "u_test.go": "package u\nvar _ = missing"},
			files{"lib/p.go": "package p"}, []string{"u.go:2 build-broken"},
		},
	})
	reply, err := gotool.Tests(nil).Skeptic.Attack(t.Context(), change(tested(testTwo), files{"go.mod": gone}))
	require.NoError(t, err)
	assert.Equal(t, []string{"go.mod:1 build-broken"}, summary(t, reply))
}

func TestFlagsThatSelectNothingAreNoPass(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"-run=TestTow", "-skip=.", "-run=TestTwo/none"} {
		seat := gotool.Tests(&gotool.Options{TestFlags: []string{flag}})
		_, err := seat.Skeptic.Attack(t.Context(), change(tested(testTwo), files{"p.go": right + "// Two."}))
		assert.ErrorContains(t, err, "select none", flag)
	}
}

func TestOneCauseIsOneEntry(t *testing.T) {
	t.Parallel()
	tests := func(helper int) string {
		all := header + fmt.Sprintf("func check(t *testing.T) { if Two() != %d+0 { t.Fatal(`not two`) } }\n", helper)
		for i := range 400 { // more names than one argument is trusted to hold
			all += fmt.Sprintf("func TestWithANameThatGoesOnForQuiteSomeTime%d(t *testing.T) { check(t) }\n", i)
		}
		return all
	}
	reply := play(t, gotool.Tests(nil), map[string]scenario{"p": {
		files{"p.go": right, "p_test.go": tests(2)}, files{"p.go": wrong, "p_test.go": tests(3)},
		[]string{"p_test.go:4 test-edited? TestWithANameThatGoesOnForQuiteSomeTime0"},
	}})
	assert.Contains(t, reply.Findings[0].Title, "and 399 more")
}

func TestRequiredTests(t *testing.T) {
	t.Parallel()
	red := files{"p.go": badAbs, "p_test.go": header + named(checked)}
	must := rules("must-pass")
	scenarios := map[string]scenario{
		"mended":    {red, files{"p.go": abs}, nil},
		"untouched": {red, nil, must},
		"skipped":   {red, files{"p_test.go": header + named("t.Skip()")}, rules("must-pass", "test-silenced?")},
		"emptied":   {red, files{"p_test.go": header + named("t.Log(1)")}, rules("must-pass", "test-silenced?")},
		"namesake":  {red, files{"p_test.go": gone, "o/p_test.go": header + named("os.Getpid()")}, must},
		"unknown":   {nil, nil, must},
	}
	var subject panel.Subject
	for name := range scenarios {
		subject.MustPass = append(subject.MustPass, "Test_"+name+"_")
	}
	assert.ElementsMatch(t, subject.MustPass, rule(t, subject, scenarios).Account.Required)
}

func review(t *testing.T, p panel.Panel, req verify.Request, commits ...files) *verify.Report {
	t.Helper()
	commits[0]["go.mod"] = testrepo.GoMod
	req.Dir, req.Base = testrepo.New(t, commits...), "HEAD~1"
	report, err := verify.Verifier{Panel: p}.Run(t.Context(), req)
	require.NoError(t, err)
	return report
}

func only(seat panel.Seat) panel.Panel { return panel.Panel{Seats: []panel.Seat{seat}} }

func TestAFixIsShownToFix(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		base, edit files
		proved     bool
	}{
		"new test":       {files{"p.go": wrong}, tested(testTwo), true},
		"old test":       {files{"p.go": wrong, "p_test.go": header + testTwo}, files{"p.go": right}, true},
		"crash at start": {files{"p.go": right + "func init() { panic(1) }"}, tested(testTwo), true},
		"passes before":  {files{"p.go": right + "// Broken."}, tested(testTwo), false},
		"cannot build":   {files{"p.go": "package p"}, tested(testTwo), false},
	} {
		report := review(t, only(gotool.Tests(nil)), verify.Request{Fixes: true}, c.base, c.edit)
		assert.Equal(t, c.proved, strings.Contains(report.Headline, "TestTwo fails on the base, and passes now"), name)
		assert.Equal(t, !c.proved, len(report.Confirmed) == 1 && report.Confirmed[0].Rule == gotool.RuleFixUnproven, name)
	}
}

func TestADemandThatIsDroppedIsNotFixed(t *testing.T) {
	t.Parallel()
	push := func(req verify.Request, edit files) *verify.Report {
		return review(t, only(gotool.Tests(nil)), req, files{"p.go": wrong}, edit)
	}
	fates := func(r *verify.Report) (all []verify.Fate) {
		for _, f := range r.Followup {
			all = append(all, f.Fate)
		}
		return all
	}
	req := verify.Request{MustPass: []string{"TestTwo"}, Fixes: true}
	req.Since = push(req, files{"p.go": right})

	dropped := push(verify.Request{Since: req.Since}, files{"p.go": right})
	assert.Equal(t, []verify.Fate{verify.FateNotExamined, verify.FateNotExamined}, fates(dropped))
	met := push(req, tested(testTwo))
	assert.Equal(t, []verify.Fate{verify.FateFixed, verify.FateFixed}, fates(met))
	require.NoError(t, met.Err())
}

func TestADemandThatNoSeatChecksIsNoPass(t *testing.T) {
	t.Parallel()
	req := verify.Request{MustPass: []string{"TestTwo"}, Fixes: true}
	report := review(t, only(gotool.Vet(nil)), req, files{"p.go": wrong}, files{"p.go": right})
	assert.Equal(t, verify.Escalate, report.Outcome)
	assert.Len(t, report.Causes, 2)
}

func TestTheAccountSaysWhichTestRanWhat(t *testing.T) {
	t.Parallel()
	code := "package p\nfunc Sign(x int) int {\nif x < 0 {\nreturn -1\n} else if x == 0 {\nreturn 0\n}\nreturn 1\n}\n"
	tests := `package p
import ("os/exec"; "testing")
var started = make(chan bool)
func TestNegative(t *testing.T) {
	t.Parallel()
	<-started
	done := make(chan int)
	go func() { done <- Sign(-1) }()
	if <-done != -1 { t.Fail() }
}
func TestBeside(t *testing.T) { t.Parallel(); close(started); if exec.Command("git", "log").Run() != nil { t.Fail() } }
func TestSkipped(t *testing.T) { Sign(0); t.Skip() }
`
	report := review(t, gotool.Panel(nil), verify.Request{},
		files{"doc.go": "package p"}, files{"p.go": code, "p_test.go": tests, "q.go": "//go:build e2e\n\npackage p"})
	require.NoError(t, report.Err())
	assert.Contains(t, report.Headline, "2 tests in 1 package ran 2 of 5 changed statements.")
	host := runtime.GOOS + "/" + runtime.GOARCH
	assert.Equal(t, []panel.FileAccount{
		{Path: "p.go", Builds: []string{host}, Functions: []panel.FunctionAccount{
			{Name: "Sign", Line: 2, Passed: 1, Tests: []string{"TestNegative"}, Statements: 5, Unrun: []int{5, 6, 8}},
		}},
		{Path: "p_test.go", Builds: []string{host}},
		{Path: "q.go", Builds: []string{host + " -tags=e2e"}},
	}, report.Account.Files)
	assert.Contains(t, report.Account.Tests,
		panel.TestAccount{Package: ".", Name: "TestSkipped", Base: panel.TestAbsent, Head: panel.TestSkipped})
}

func TestCodeThatRunsInAChildProcessIsNotCalledUntested(t *testing.T) {
	t.Parallel()
	test := `package p
import ("os"; "os/exec"; "testing")
func TestMain(m *testing.M) { if os.Getenv("CHILD") != "" { os.Exit(Two()) }; m.Run() }
func TestChild(t *testing.T) {
	child := exec.Command(os.Args[0])
	child.Env = []string{"CHILD=1"}
	if child.Run(); child.ProcessState.ExitCode() != 2 { t.Fail() }
}`
	both := panel.Panel{}.With(gotool.Tests(nil), gotool.Stubs(nil))
	report := review(t, both, verify.Request{}, files{"p.go": right, "p_test.go": test}, files{"p.go": strings.Replace(right, "2", "1 + 1", 1)})
	assert.Empty(t, report.Unconfirmed)
	assert.Contains(t, report.Headline, "ran 1 of 1 changed statement.")
}

func TestAPackageMovesWithItsData(t *testing.T) {
	t.Parallel()
	test := header + "func TestData(t *testing.T) { if b, _ := os.ReadFile(`testdata/n`); len(b) != Two() { t.Fail() } }\n"
	pkg := files{"p.go": right, "p_test.go": test, "testdata/n": "xx"}
	moved := in("new", pkg)
	for name := range in("old", pkg) {
		moved[name] = gone
	}
	report := review(t, only(gotool.Tests(nil)), verify.Request{}, in("old", pkg), moved)
	require.NoError(t, report.Err())
	assert.Empty(t, report.Unconfirmed)
}

func TestLinkedSourceIsFollowed(t *testing.T) {
	t.Parallel()
	dir := testrepo.New(t, files{"go.mod": testrepo.GoMod, "shared/p.go": right, "p_test.go": header + testTwo})
	require.NoError(t, os.Symlink("shared/p.go", filepath.Join(dir, "p.go")))
	testrepo.Commit(t, dir, "Link it", nil)
	testrepo.Write(t, dir, files{"shared/p.go": wrong})
	report, err := verify.Verifier{Panel: only(gotool.Tests(nil))}.Run(t.Context(), verify.Request{Dir: dir, Base: "HEAD"})
	require.NoError(t, err)
	assert.ErrorContains(t, report.Err(), "TestTwo fails")
}
