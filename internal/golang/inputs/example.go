package inputs

import (
	"crypto/sha256"
	"fmt"
	"go/format"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/driver"
)

// A Check says what the test that is made of a program requires.
type Check struct {
	Fact    *driver.Fact // must hold; if nil, the program need only return
	Timed   bool         // and must do so within a few seconds
	Name    string       // begins the test's name, after "Test"
	Comment string
}

// TimedOut is the panic of a timed test, which also ends the call that hangs.
const TimedOut = "the call does not return"

// An Example is a program in Go.
type Example struct {
	Test    string // the function's name
	File    []byte
	Lines   []string // the statements, but for the check, as a reader is shown them
	Subject string   // the expression of which the fact holds; it may be the last call

	// Rename gives the types in a fact's value the names that the test uses.
	Rename func(string) string
}

var (
	harnessName = regexp.MustCompile(`(\pL[\pL\pN_]*?)` + driver.Harness + `\d+`)
	typeKey     = regexp.MustCompile(`@\d+@`)
)

// Example prints a program as a test file of the package with the given name.
func (v *Vocabulary) Example(p Program, check Check, pkg string) (*Example, error) {
	var seen *Expr
	if f := check.Fact; f != nil && f.Var != driver.Stdout {
		seen = p[f.Var/driver.MaxResults].results()[f.Var%driver.MaxResults]
	}
	pr := v.newPrinter(p, seen)
	pr.statements()
	example := &Example{}
	body := pr.body(check, seen, example)
	pr.qualify("testing", "testing")

	needed := declarations(pr.snippet)
	var declared []string
	for _, s := range needed {
		declared = append(declared, s.text)
	}
	hoisted := slices.ContainsFunc(needed, func(s *snippet) bool { return s.topLevel || s.isCircular() })
	sum := sha256.Sum256([]byte(harnessName.ReplaceAllString(strings.Join(declared, "")+body, "$1")))
	suffix := fmt.Sprintf("%x", sum[:2])
	example.Test = "Test" + check.Name + "_" + suffix
	after := ""
	if hoisted {
		after = "\n" + strings.Join(declared, "\n\n")
	} else {
		body = strings.Join(append(declared, body), "\n")
		suffix = ""
	}
	rename := renamer(needed, suffix)
	for i, line := range example.Lines {
		example.Lines[i] = rename(line)
	}
	example.Subject, example.Rename = rename(example.Subject), rename
	const layout = "package %s\n\n%s\n// %s\nfunc %s(t *testing.T) {\n%s\n}\n%s\n"
	imports := v.importBlock(append(needed, pr.snippet))
	text := fmt.Sprintf(layout, pkg, imports, check.Comment, example.Test, body, after)
	var err error
	example.File, err = format.Source([]byte(rename(text)))
	return example, err
}

// isCircular reports whether a declaration needs another that needs it.
func (s *snippet) isCircular() bool {
	return slices.ContainsFunc(s.needs, func(other *snippet) bool {
		return other != s && slices.Contains(declarations(other), s)
	})
}

// renamer gives copied declarations their old names again, with a suffix, and a number where two share one.
func renamer(declared []*snippet, suffix string) func(string) string {
	names, count := map[string]string{}, map[string]int{}
	for _, s := range declared {
		old := harnessName.ReplaceAllString(s.declares, "$1")
		names[s.declares] = old + suffix
		if count[old]++; count[old] > 1 {
			names[s.declares] += strconv.Itoa(count[old])
		}
	}
	return func(text string) string {
		return harnessName.ReplaceAllStringFunc(text, func(name string) string {
			if renamed, ok := names[name]; ok {
				return renamed
			}
			return name
		})
	}
}

// body returns the statements of a test, and fills in what a reader is shown of them.
func (pr *printer) body(check Check, seen *Expr, example *Example) string {
	example.Lines = slices.Clone(pr.lines)
	steps := strings.Join(pr.lines, "\n")
	if last := len(pr.lines) - 1; check.Fact == nil {
		example.Lines, example.Subject = example.Lines[:last], pr.lines[last]
	}
	switch f := check.Fact; {
	case check.Timed:
		const layout = "done := make(chan bool)\ngo func() {\ndefer close(done)\n%s\n}()\nselect {\ncase <-done:\n" +
			"case <-%[2]sAfter(2 * %[2]sSecond):\npanic(%[3]q)\n}"
		return fmt.Sprintf(layout, steps, pr.qualify("time", "time"), TimedOut)
	case f == nil:
		return steps
	case f.Var == driver.Stdout:
		const layout = "stdout := %[1]sStdout\ndefer func() { %[1]sStdout = stdout }()\n" +
			"%[1]sStdout, _ = %[1]sCreate(t.TempDir() + \"/stdout\")\n%[2]s\n" +
			"printed, _ := %[1]sReadFile(%[1]sStdout.Name())\n%[1]sStdout.Close()\n%[3]s"
		example.Subject = "the standard output"
		return fmt.Sprintf(layout, pr.qualify("os", "os"), steps, comparison("string(printed)", f.Value, "%q"))
	}
	subject := pr.names[seen.N]
	last := len(pr.lines) - 1
	source, isItsSource := strings.CutPrefix(pr.lines[last], subject+" := ")
	if isItsSource && pr.program[len(pr.program)-1].Op == driver.Call {
		subject = source
		pr.lines, example.Lines = pr.lines[:last], example.Lines[:last]
	}
	example.Subject = pr.follow(subject, check.Fact.Path)
	return strings.Join(append(pr.lines, pr.assertion(example.Subject, check.Fact)), "\n")
}

// follow returns the expression that a fact's path leads to.
func (pr *printer) follow(subject, path string) string {
	for i, part := range strings.Split(path, driver.DerefMark) {
		if i > 0 {
			subject = "*" + subject
		}
		if part != "" {
			subject = parenthesised(subject) + typeKey.ReplaceAllStringFunc(part, func(key string) string {
				if n, _ := strconv.Atoi(strings.Trim(key, "@")); n < len(pr.v.types) {
					return pr.typ(pr.v.types[n])
				}
				return key
			})
		}
	}
	return subject
}

func (pr *printer) assertion(subject string, f *driver.Fact) string {
	if strings.Contains(subject, "{") && !strings.HasSuffix(subject, ")") {
		subject = "(" + subject + ")"
	}
	switch holds := f.Value == "true"; f.Form {
	case driver.IsNil, driver.Failed:
		if holds == (f.Form == driver.IsNil) {
			return comparison(subject, "nil", "%#v")
		}
		want := map[driver.Form]string{driver.IsNil: "a value", driver.Failed: "an error"}[f.Form]
		return fmt.Sprintf("if got := %s; got == nil {\nt.Error(\"got nil, want %s\")\n}", subject, want)
	case driver.Has, driver.Is:
		message := quote("there is no " + strings.ReplaceAll(subject, "%", ""))
		return fmt.Sprintf("if _, ok := %s; !ok {\nt.Error(%s)\n}", subject, message)
	case driver.Length:
		return comparison("len("+subject+")", f.Value, "%d")
	case driver.Bytes:
		return comparison("string("+subject+")", f.Value, "%q")
	case driver.GoSyntax:
		return comparison(pr.qualify("fmt", "fmt")+`Sprintf("%#v", `+subject+")", quote(f.Value), "%s")
	case driver.Printed:
		return comparison(pr.qualify("fmt", "fmt")+"Sprint("+subject+")", quote(f.Value), "%s")
	}
	if text, err := strconv.Unquote(f.Value); err == nil {
		return comparison(subject, quote(text), "%q")
	}
	return comparison(subject, f.Value, "%v")
}

func comparison(subject, want, verb string) string {
	if len(want) > 24 || strings.ContainsAny(want, "\"`") {
		const layout = "const want = %s\nif got := %s; got != want {\nt.Errorf(\"got %[3]s, want %[3]s\", got, want)\n}"
		return fmt.Sprintf(layout, want, subject, verb)
	}
	return fmt.Sprintf("if got := %s; got != %s {\nt.Errorf(\"got %s, want %[2]s\", got)\n}", subject, want, verb)
}
