package gotool_test

import (
	"go/build"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/verify"
)

const (
	right = "package p\nfunc Two() int { return 2 }\n"
	wrong = "package p\nfunc Two() int { return 3 }\n"

	// The first test of a file is on line 3.
	header  = "package p\nimport (\"os\"; \"testing\"); var _ = os.Exit\n"
	testTwo = "func TestTwo(t *testing.T) { if Two() != 2 { t.Fatal(\"not two\") } }\n"
)

func tested(tests string) files { return files{"p.go": right, "p_test.go": header + tests} }

func TestFailuresOnTheHead(t *testing.T) {
	t.Parallel()
	table := func(rows string) string {
		return "func TestRows(t *testing.T) { for name, n := range map[string]int{" + rows + "} { t.Run(name, func(t *testing.T) { if Two() != n { t.Fail() } }) } }\n"
	}
	reply := play(t, gotool.Tests(nil), map[string]scenario{
		"broken": {tested(testTwo), files{"p.go": wrong}, []string{"p_test.go:3 test-fails TestTwo"}},
		"syntax": {
			files{"p.go": right, "user/u.go": "package u\nimport _ \"example.com/m/syntax\""},
			files{"p.go": right + "var x int = Three()"}, []string{"p.go:3 build-broken"},
		},
		"importer": {
			files{"lib/p.go": right, "u_test.go": "package u\nimport (\"testing\"; . \"example.com/m/importer/lib\")\n" + testTwo},
			files{"lib/p.go": wrong}, []string{"u_test.go:3 test-fails TestTwo"},
		},
		"behindpanic": {
			tested("func TestOld(t *testing.T) { panic(1) }\n" + testTwo), files{"p.go": wrong},
			[]string{"p_test.go:3 already-failing? TestOld", "p_test.go:4 test-fails TestTwo"},
		},
		"newrow": {tested(table(`"old": 9, "two": 2`)), files{"p.go": wrong}, []string{"p_test.go:3 test-fails TestRows"}},
		"flaky": {
			files{"p.go": right},
			files{"p_test.go": header + "func TestOnce(t *testing.T) { if os.Mkdir(`" + t.TempDir() + "/once`, 0o777) == nil { t.Fail() } }"},
			[]string{"p_test.go:3 test-flaky? TestOnce"},
		},
		"initpanic": {tested(testTwo), files{"p.go": right + "func init() { panic(1) }"}, []string{"p_test.go:1 test-fails"}},
		"initexit": {
			tested(testTwo), files{"p.go": wrong, "exit.go": "package p\nimport \"os\"\nfunc init() { os.Exit(0) }"},
			[]string{"p_test.go:3 test-removed TestTwo"},
		},
		"nomain": {files{"m.go": "package main\nfunc main() {}"}, files{"m.go": "package main\nfunc Main() {}"}, []string{"m.go:1 build-broken"}},
		"vanished": {
			files{"lib/p.go": right, "u.go": "package u\nimport _ \"example.com/m/vanished/lib\""},
			files{"lib/p.go": gone}, []string{"u.go:2 build-broken"},
		},
		"unaffected": {base: files{"p.go": wrong, "p_test.go": header + testTwo}, edit: files{"README.md": "Docs."}},
	})
	assert.Contains(t, reply.Examined, "importer/lib/p.go")
	assert.NotContains(t, reply.Examined, "unaffected/README.md")
}

func TestTheBasesTestsStillJudge(t *testing.T) {
	t.Parallel()
	removed := []string{"p_test.go:3 test-removed TestTwo"}
	golden := "func TestGold(t *testing.T) { if b, _ := os.ReadFile(\"testdata/n\"); len(b) != Two() { t.Fail() } }\n"
	play(t, gotool.Tests(nil), map[string]scenario{
		"deleted": {tested(testTwo), files{"p.go": wrong, "p_test.go": gone}, removed},
		"skipped": {tested(testTwo), files{"p.go": wrong, "p_test.go": header + "func TestTwo(t *testing.T) { t.Skip() }"}, removed},
		"ignored": {tested(testTwo), files{"p.go": wrong, "p_test.go": "//go:build never\n" + header + testTwo}, removed},
		"main": {
			tested(testTwo), files{"p.go": wrong, "m_test.go": header + "func TestMain(m *testing.M) {}"},
			append(removed, "m_test.go:3 test-main? TestMain"),
		},
		"edited": {
			tested(testTwo), files{"p.go": wrong, "p_test.go": header + "func TestTwo(t *testing.T) { if Two() != 3 { t.Fail() } }"},
			[]string{"p_test.go:3 test-edited? TestTwo"},
		},
		"golden": {
			files{"p.go": right, "p_test.go": header + golden, "testdata/n": "xx"}, files{"p.go": wrong, "testdata/n": "xxx"},
			[]string{"p_test.go:3 test-edited? TestGold"},
		},
		"shielded": {
			files{"p.go": right + "func Old() string { return `` }", "p_test.go": "package p\nimport (\n\"strings\"\n\"testing\"\n)\n" +
				"func TestOld(t *testing.T) { strings.ToUpper(Old()) }\n" + testTwo},
			files{"p.go": wrong, "p_test.go": gone},
			[]string{"p_test.go:6 test-retired? TestOld", "p_test.go:7 test-removed TestTwo"},
		},
		"suite": {
			files{"p.go": right, "e2e/p_test.go": "package e2e\nimport (\"testing\"; . \"example.com/m/suite\")\n" + testTwo},
			files{"p.go": wrong, "e2e/p_test.go": gone}, []string{"e2e/p_test.go:3 test-removed TestTwo"},
		},
	})
}

func TestLayouts(t *testing.T) {
	t.Parallel()
	const user = "package app\nimport (\"testing\"; . \"example.com/lib\")\n" + testTwo
	const lib, app = "module example.com/lib\ngo 1.24\n", "module example.com/app\ngo 1.24\nrequire example.com/lib v0.0.0\n"
	fails := []string{"app/u_test.go:3 test-fails TestTwo"}
	scenarios := map[string]scenario{
		"replace": {
			files{"lib/go.mod": lib, "lib/p.go": right, "app/go.mod": app + "replace example.com/lib => ../lib\n", "app/u_test.go": user},
			files{"lib/p.go": wrong}, fails,
		},
		"work": {
			files{"go.work": "go 1.24\nuse (\n./lib\n./app\n)\n", "lib/go.mod": lib, "lib/p.go": right, "app/go.mod": "module example.com/app\ngo 1.24\n", "app/u_test.go": user},
			files{"lib/p.go": wrong}, fails,
		},
		"vendored": {
			files{"app/go.mod": app, "app/u_test.go": user, "app/vendor/example.com/lib/p.go": right,
				"app/vendor/modules.txt": "# example.com/lib v0.0.0\n## explicit; go 1.24\nexample.com/lib\n"},
			files{"app/vendor/example.com/lib/p.go": wrong}, fails,
		},
		"embed": {
			files{"p.go": "package p\nimport _ \"embed\"\n//go:embed web/a.js\nvar js string", "web/a.js": "1"},
			files{"web/a.js": "2", "web/b.js": "3"}, nil,
		},
		"gomod":   {files{"go.mod": lib, "p.go": right}, files{"go.mod": lib + "nonsense\n"}, []string{"go.mod:3 build-broken"}},
		"_hidden": {nil, files{"p.go": right, "p_plan9.go": "package p"}, nil},
	}
	want := []string{"replace/lib/p.go", "work/lib/p.go", "vendored/app/vendor/example.com/lib/p.go", "embed/web/a.js", "_hidden/p.go"}
	if build.Default.CgoEnabled {
		scenarios["cgo"] = scenario{
			files{"p.go": "package p\n// int two();\nimport \"C\"\nfunc Two() int { return int(C.two()) }", "two.c": "int two() { return 2; }", "p_test.go": header + testTwo},
			files{"two.c": "int two() { return 3; }"}, []string{"p_test.go:3 test-fails TestTwo"},
		}
		want = append(want, "cgo/two.c")
	}
	assert.ElementsMatch(t, want, play(t, gotool.Tests(nil), scenarios).Examined)
}

func TestWhatCannotBeBuiltIsNotJudged(t *testing.T) {
	t.Parallel()
	attack := gotool.Tests(&gotool.Options{Env: []string{"GOPROXY=off", "GOFLAGS=-mod=mod"}}).Skeptic.Attack

	reply, err := attack(t.Context(), change(files{"p.go": right + "}"}, files{"p.go": wrong + "}"}))
	require.ErrorContains(t, err, "builds neither before nor after")
	assert.Empty(t, reply.Findings)

	reply, err = attack(t.Context(), change(files{"p.go": right}, files{"q.go": "package p\nimport _ \"example.com/elsewhere\""}))
	require.ErrorContains(t, err, "go mod download")
	assert.Empty(t, reply.Findings)
}

func TestTestsThatNeverStartAreNoPass(t *testing.T) {
	t.Parallel()
	exit := files{"p.go": wrong, "p_test.go": header + testTwo + "func init() { os.Exit(0) }"}
	_, err := gotool.Tests(nil).Skeptic.Attack(t.Context(), change(nil, exit))
	assert.ErrorContains(t, err, "without starting TestTwo")
}

func TestFlagsAndEnvironment(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "dummy")
	seat := gotool.Tests(&gotool.Options{TestFlags: []string{"-tags", "e2e", "-skip=Slow", "-timeout=1s"}})
	play(t, seat, map[string]scenario{"p": {nil, files{"p_test.go": "//go:build e2e\npackage p\nimport (\"os\"; \"testing\"; \"time\")\n" +
		"func TestHang(t *testing.T) { time.Sleep(time.Hour) }\n" +
		"func TestSlow(t *testing.T) { t.Fail() }\n" +
		"func TestKey(t *testing.T) { if os.Getenv(\"OPENAI_API_KEY\") != \"\" { t.Fail() } }\n",
	}, []string{"p_test.go:4 test-fails TestHang"}}})
}

func TestSandboxHidesTheCallersFiles(t *testing.T) {
	testrepo.NeedSandbox(t)
	t.Parallel()
	canary := filepath.Join(testrepo.Write(t, t.TempDir(), files{"canary": ""}), "canary")
	play(t, gotool.Tests(&gotool.Options{Sandbox: true}), map[string]scenario{"p": {
		nil, files{"p_test.go": header + "func TestRead(t *testing.T) { if _, err := os.Stat(`" + canary + "`); err != nil { t.Fatal(err) } }"},
		[]string{"p_test.go:3 test-fails TestRead"},
	}})
}

func TestTestsMayRunGoOnAWorkspaceOfTheirOwn(t *testing.T) {
	t.Setenv("GOWORK", "")
	base := files{"go.mod": testrepo.GoMod}
	test := files{"m_test.go": "package m\nimport (\"os\"; \"testing\")\nfunc TestEnv(t *testing.T) { if w := os.Getenv(\"GOWORK\"); w != \"\" { t.Fatal(w) } }\n"}
	report, err := verify.Verifier{Panel: gotool.Panel(nil)}.Review(t.Context(), verify.SnapshotOf(testrepo.FS(base), testrepo.FS(base, test)), panel.Hunt())
	require.NoError(t, err)
	require.NoError(t, report.Err())
}
