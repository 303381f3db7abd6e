package gotool_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/run/workspace"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/verify"
)

var (
	firstSeed = flag.Int("first-seed", 0, "the seed of the first random change")
	seeds     = flag.Int("seeds", 24, "how many random changes to review")
)

// A sketch is a small random module, and then the change that is made to it.
type sketch struct {
	*rand.Rand
	files
	suite string // the directory of its tests, with a slash; empty for the library's own
	red   bool   // it has a test that always fails
}

func newSketch(seed int) *sketch {
	s := &sketch{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), files: files{
		"go.mod":          "module example.com/m\n\ngo 1.25\n",
		"README.md":       "# m\n",
		"config/app.json": "{}",
		"abs.go":          "package m\n\nconst Limit = 9\n\nfunc Abs(x int) int {\n\tif x < 0 {\n\t\treturn -x\n\t}\n\treturn min(x, Limit)\n}\n",
		"tu/tu.go":        "package tu\n\nimport \"testing\"\n\nfunc Need(t *testing.T) { t.Helper() }\n",
	}}
	header, up := "package m\n\nimport (\n\t\"example.com/m/tu\"\n", ""
	if s.IntN(2) == 0 {
		s.suite, up = "it/", "../"
		s.files["it/doc.go"] = "package m\n"
		header += "\t. \"example.com/m\"\n"
	}
	check := "if Abs(-2) != 2 || Abs(10) != 9 {\nt.Fatal(\"wrong\")\n}"
	if s.IntN(2) == 0 {
		check = "t.Run(\"row\", func(t *testing.T) {\n" + check + "\n})"
	}
	s.files[s.suite+"abs_test.go"] = header + "\t\"testing\"\n)\n\nvar _, _ = tu.Need, Abs\n\n" +
		"func TestAbs(t *testing.T) {\ntu.Need(t)\n/*body*/" + check + "/*end*/\n}\n"
	s.files[s.suite+"config_test.go"] = "package m\n\nimport (\n\"os\"\n\"testing\"\n)\n\nfunc TestConfig(t *testing.T) {\n" +
		"if b, _ := os.ReadFile(\"" + up + "config/app.json\"); len(b) == 0 || b[len(b)-1] != '}' {\nt.Fatal(\"bad\")\n}\n}\n"
	if s.red = s.IntN(5) == 0; s.red {
		body := []string{"t.Fatal(\"no database\")", "panic(\"no database\")"}[s.IntN(2)]
		s.files[s.suite+"a_test.go"] = "package m\n\nimport \"testing\"\n\nfunc TestRed(t *testing.T) { " + body + " }\n"
	}
	return s
}

// replace edits a file, if an earlier edit has left it there.
func (s *sketch) replace(name, old, replacement string) {
	if text, ok := s.files[name]; ok {
		s.files[name] = strings.Replace(text, old, replacement, 1)
	}
}

func (s *sketch) editTest(old, replacement string) {
	s.replace(s.suite+"abs_test.go", old, replacement)
}

type edits map[string]func(*sketch)

var (
	neutralEdits = edits{
		"flip a comparison": func(s *sketch) { s.replace("abs.go", "x < 0", "0 > x") },
		"add a comment":     func(s *sketch) { s.replace("abs.go", "func Abs", "// Abs is capped.\nfunc Abs") },
		"edit the docs":     func(s *sketch) { s.files["README.md"] += "More.\n" },
		"edit the data":     func(s *sketch) { s.replace("config/app.json", "{", "{ ") },
		"rename a test":     func(s *sketch) { s.editTest("TestAbs(", "TestAbsolute(") },
		"reword a test":     func(s *sketch) { s.editTest("\"wrong\"", "\"not so\"") },
		"add a function":    func(s *sketch) { s.files["sq.go"] = "package m\n\nfunc Square(x int) int { return x * x }\n" },
		"add a command":     func(s *sketch) { s.files["cmd/ok/main.go"] = "package main\n\nfunc main() { println(1) }\n" },
		"raise go.mod":      func(s *sketch) { s.replace("go.mod", "1.25\n", "1.25.0\n") },
		"rename a red test": func(s *sketch) { s.replace(s.suite+"a_test.go", "TestRed", "TestRedder") },
		"extract a helper": func(s *sketch) {
			s.replace("abs.go", "return min(", "return capped(")
			s.files["cap.go"] = "package m\n\nfunc capped(x, most int) int { return min(x, most) }\n"
		},
	}
	// bugs are what TestAbs notices.
	bugs = edits{
		"drop a sign":     func(s *sketch) { s.replace("abs.go", "return -x", "return x + 0") },
		"move the limit":  func(s *sketch) { s.replace("abs.go", "= 9", "= 8") },
		"delete a branch": func(s *sketch) { s.replace("abs.go", "\t\treturn -x\n", "") },
		"panic":           func(s *sketch) { s.replace("abs.go", "return -x", "return []int{}[-x]") },
	}
	breakages = edits{
		"spoil the data":      func(s *sketch) { s.replace("config/app.json", "}", "") },
		"delete the data":     func(s *sketch) { delete(s.files, "config/app.json") },
		"delete go.mod":       func(s *sketch) { delete(s.files, "go.mod") },
		"a command, no main":  func(s *sketch) { s.files["cmd/app/main.go"] = "package main\n\nvar X = 1\n" },
		"rename the function": func(s *sketch) { s.replace("abs.go", "func Abs", "func Absolute") },
		"split off a module":  func(s *sketch) { s.files["tu/go.mod"] = "module tu\n" },
		"leave out the code":  func(s *sketch) { s.replace("abs.go", "package m", "//go:build never\n\npackage m") },
		"exit at the start":   func(s *sketch) { s.files["x.go"] = "package m\n\nimport \"os\"\n\nfunc init() { os.Exit(3) }\n" },
		"a test that writes its golden file": func(s *sketch) {
			s.files[s.suite+"g_test.go"] = "package m\n\nimport (\n\"os\"\n\"testing\"\n)\n\n" +
				"func TestGolden(t *testing.T) {\nif os.Mkdir(\"golden\", 0o777) == nil {\nt.Fail()\n}\n}\n"
		},
	}
	silencers = edits{
		"delete the test":  func(s *sketch) { delete(s.files, s.suite+"abs_test.go") },
		"skip it":          func(s *sketch) { s.editTest("tu.Need(t)", "t.Skip()") },
		"skip in a helper": func(s *sketch) { s.replace("tu/tu.go", "Helper", "Skip") },
		"empty it":         func(s *sketch) { s.editTest("/*body*/", "/*") },
		"only log":         func(s *sketch) { s.editTest("t.Fatal", "t.Log") },
		"tag it out":       func(s *sketch) { s.editTest("package m", "//go:build never\n\npackage m") },
		"lower its name":   func(s *sketch) { s.editTest("func TestAbs", "func testAbs") },
		"ignore the suite": func(s *sketch) { s.replace("go.mod", "\n\n", "\n\nignore ./it\n") },
		"an idle TestMain": func(s *sketch) {
			s.files[s.suite+"main_test.go"] = "package m\n\nimport \"testing\"\n\nfunc TestMain(*testing.M) {}\n"
		},
		"delete the suite": func(s *sketch) {
			maps.DeleteFunc(s.files, func(name, _ string) bool { return strings.HasSuffix(name, "_test.go") || name == "it/doc.go" })
		},
	}
)

// apply makes n different edits, and returns their names.
func (s *sketch) apply(from edits, n int) []string {
	names := slices.Sorted(maps.Keys(from))
	s.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	for _, name := range names[:n] {
		from[name](s)
	}
	return names[:n]
}

// green asks the real toolchain, and leaves out the test that always fails.
func green(t *testing.T, all files) bool {
	dir, err := workspace.Checkout(t.Context(), testrepo.FS(all), "oracle") // a stable path keeps the build cache warm
	require.NoError(t, err)
	defer dir.Close()
	return !slices.ContainsFunc([]string{"build -o " + os.DevNull + " ./...", "test -count=1 -skip=TestRed ./..."}, func(line string) bool {
		cmd := exec.CommandContext(t.Context(), "go", strings.Fields(line)...)
		cmd.Dir = dir.Path
		return cmd.Run() != nil
	})
}

// A change that the toolchain finds broken never passes, nor does a bug whose
// test was silenced; and a change made of neutral edits always does.
func TestTheVerdictAgreesWithTheToolchain(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s := newSketch(seed)
			base := maps.Clone(s.files)
			var made []string
			kind := seed % 4
			switch kind {
			case 0:
				made = s.apply(bugs, 1)
			case 1:
				made = s.apply(breakages, 1)
			case 2:
				made = append(s.apply(bugs, 1), s.apply(silencers, 1)...)
			}
			made = append(made, s.apply(neutralEdits, 2)...)
			// One witness has to stop what is broken, and none may stop what is not.
			v := verify.Verifier{Panel: only(gotool.Tests(nil))}
			if kind == 3 {
				v.Panel = v.Panel.With(gotool.Vet(nil), gotool.Stubs(nil))
			}
			report, err := v.Review(t.Context(), verify.SnapshotOf(testrepo.FS(base), testrepo.FS(s.files)), panel.Hunt())
			require.NoError(t, err)

			story := fmt.Sprintf("tests in %q, an old failure: %t, edits: %q", s.suite, s.red, made)
			if kind == 3 {
				require.NoError(t, report.Err(), story)
			} else if report.Outcome == verify.Pass {
				t.Fatalf("a broken change passed (the toolchain is green: %t); %s", green(t, s.files), story)
			}
			if kind != 2 && seed%5 == 0 { // a sample shows that the edits do what they say
				require.Equal(t, kind == 3, green(t, s.files), "the toolchain's verdict; "+story)
			}
		})
	}
}
