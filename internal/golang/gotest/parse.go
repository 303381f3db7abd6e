package gotest

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"time"
)

// An event is one line of go test -json.
type event struct {
	Action, Package, Test, Output string
	ImportPath, FailedBuild       string  // builds are known by these, not by Package
	Elapsed                       float64 // seconds
}

// Parse reads the output of go test -json. The caller sets ExitCode.
func Parse(stream []byte) *Report {
	var (
		stray  strings.Builder
		order  []*recorder
		byPath = map[string]*recorder{}
		builds = map[string][]string{}
	)
	for line := range bytes.Lines(stream) {
		var e event
		switch {
		case json.Unmarshal(line, &e) != nil || e.Action == "":
			stray.Write(line)
		case e.Package == "":
			builds[e.ImportPath] = append(builds[e.ImportPath], e.Output)
		default:
			if byPath[e.Package] == nil {
				byPath[e.Package] = &recorder{pkg: Package{Path: e.Package}}
				order = append(order, byPath[e.Package])
			}
			byPath[e.Package].record(e)
		}
	}
	r := &Report{Stray: stray.String()}
	for _, rec := range order {
		p := rec.result()
		if p.FailedBuild != "" {
			p.BuildOutput = strings.Join(builds[p.FailedBuild], "")
			p.FailedBuild, _, _ = strings.Cut(p.FailedBuild, " [")
		}
		r.Packages = append(r.Packages, p)
	}
	return r
}

// marker opens each line that frames a test under -test.v=test2json.
const marker = "\x16"

// unmark starts a line at each marker, since one also ends a line that a test
// left open. From Go 1.27, ^O and ^N stand around an error's text, and ESC
// before any such byte that the test itself logged; neither is part of the text.
var unmark = strings.NewReplacer(
	"\x1b\x1b", "\x1b", "\x1b\x16", "", "\x1b\x0f", "", "\x1b\x0e", "", "\x0f", "", "\x0e", "", marker, "\n"+marker,
)

var (
	opening = regexp.MustCompile(`^=== (RUN|CONT|NAME|PAUSE) *(.*)\n?$`)
	closing = regexp.MustCompile(`^ *--- (PASS|FAIL|SKIP): (.*) \([0-9.]+s\)\n?$`)
)

// ParseBinary reads the output of a test binary that was run with
// -test.v=test2json and -test.paniconexit0. A panic goes to standard error,
// which is best appended to output.
func ParseBinary(path string, output []byte, exitCode int) *Package {
	rec := recorder{pkg: Package{Path: path}}
	current := ""
	for line := range strings.Lines(unmark.Replace(string(output))) {
		frame, framed := strings.CutPrefix(line, marker)
		if !framed {
			if line != "\n" {
				rec.record(event{Action: "output", Test: current, Output: line})
			}
		} else if m := opening.FindStringSubmatch(frame); m != nil {
			if current = m[2]; m[1] == "RUN" && current != "" {
				rec.record(event{Action: "run", Test: current})
			}
		} else if m := closing.FindStringSubmatch(frame); m != nil && m[2] != "" {
			current = m[2]
			rec.record(event{Action: "output", Test: current, Output: frame})
			rec.record(event{Action: strings.ToLower(m[1]), Test: current})
		} else if frame == "PASS\n" || frame == "FAIL\n" {
			current = ""
			rec.record(event{Action: strings.ToLower(frame[:4])})
		}
	}
	if exitCode != 0 {
		rec.pkg.Status = Fail
	}
	return rec.result()
}

// A recorder gathers the events of one package.
type recorder struct {
	pkg    Package
	output strings.Builder
	tests  []*running
	byName map[string]*running
}

type running struct {
	Test
	open   int // runs that have not ended
	output strings.Builder
}

func (r *recorder) record(e event) {
	status := Status(e.Action)
	ends := status == Pass || status == Fail || status == Skip
	t := r.byName[e.Test]
	if t == nil && e.Test != "" && (e.Action == "run" || status == Fail) {
		t = r.start(e.Test)
	}
	switch {
	case e.Action == "output" && t == nil:
		r.output.WriteString(e.Output)
		if strings.HasPrefix(e.Output, "ok ") && strings.Contains(e.Output, "\t(cached)") {
			r.pkg.Cached = true
		}
	case ends && e.Test == "":
		r.pkg.Status = worse(r.pkg.Status, status)
		r.pkg.FailedBuild = e.FailedBuild
		r.pkg.Took = time.Duration(e.Elapsed * float64(time.Second))
	case t == nil: // a pass for a test that never started is forged
	case e.Action == "output" && !strings.HasPrefix(e.Output, "=== "):
		t.output.WriteString(e.Output)
	case e.Action == "run":
		t.open++
	case status == Pass && !strings.Contains(t.output.String(), "--- PASS: "+t.Name):
		// When a test exits with status 0, the go command credits it with the package's pass.
	case ends:
		t.open--
		t.Status = worse(t.Status, status)
	}
}

func (r *recorder) start(name string) *running {
	if r.byName == nil {
		r.byName = map[string]*running{}
	}
	t := &running{Test: Test{Name: name}}
	r.byName[name] = t
	r.tests = append(r.tests, t)
	return t
}

// worse keeps a later line from taking back a failure or a skip.
func worse(old, latest Status) Status {
	if old == Fail || old == Skip && latest == Pass {
		return old
	}
	return latest
}

func (r *recorder) result() *Package {
	p := r.pkg
	p.Output = r.output.String()
	for _, t := range r.tests {
		if strings.HasPrefix(t.Name, "Benchmark") && t.Status == Unfinished && p.Status == Pass {
			continue // a benchmark that succeeds has no closing event
		}
		if t.open > 0 && t.Status != Fail {
			t.Status = Unfinished
		}
		t.Output = t.output.String()
		p.Tests = append(p.Tests, t.Test)
	}
	return &p
}
