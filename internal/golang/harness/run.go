package harness

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/rewrite"
	"github.com/crossexam/crossexam/internal/run/proc"
)

// An Observation is what one input did. The effects are those of its call
// alone, not of its setup or of the package's initialization.
type Observation struct {
	// Began and Ended say whether the process got as far as the call, and past it.
	Began, Ended bool
	Process      proc.Result

	Results        []string // as text
	Matched        bool     // the first result equals the wanted one
	Errors, Panics []string
	Stdout, Stderr string
	Wrote, Removed []string // slash-separated, relative to the working directory
	Trace          Trace
}

// RunInput runs the i-th input, in a process of its own and an empty directory.
// The error is proc.Run's, and the observation so far is valid beside it.
func (b *Binary) RunInput(ctx context.Context, i int) (Observation, error) {
	var o Observation
	dir, err := b.newRun()
	if err != nil {
		return o, err
	}
	tmp := filepath.Join(dir, "tmp")
	o.Process, err = b.spec.Go.Exec(ctx, proc.Cmd{
		Args: []string{b.executable(), "-test.run=^" + testName(i) + "$"},
		Dir:  filepath.Join(dir, "work"),
		Env:  append(b.env(dir), "TMPDIR="+tmp, "TMP="+tmp, "TEMP="+tmp),
	})
	o.Trace = b.readTrace(dir)
	o.Stdout, o.Stderr = marked(o.Process.Stdout), marked(o.Process.Stderr)
	o.Process.Stdout, o.Process.Stderr = unmarked(o.Process.Stdout), unmarked(o.Process.Stderr)
	notes, _ := os.ReadFile(filepath.Join(dir, "notes")) // there are none if the setup died
	for line := range strings.Lines(string(notes)) {
		key, quoted, _ := strings.Cut(strings.TrimSpace(line), " ")
		value, _ := strconv.Unquote(quoted)
		o.note(key, value)
	}
	slices.Sort(o.Wrote)
	slices.Sort(o.Removed)
	return o, err
}

func (o *Observation) note(key, value string) {
	switch key {
	case "began":
		o.Began = true
	case "ended":
		o.Ended = true
	case "matched":
		o.Matched = true
	case "result":
		o.Results = append(o.Results, value)
	case "error":
		o.Errors = append(o.Errors, value)
	case "panic":
		o.Panics = append(o.Panics, value)
	case "wrote":
		o.Wrote = append(o.Wrote, value)
	case "removed":
		o.Removed = append(o.Removed, value)
	}
}

// RunTests runs the package's own tests in workDir, which they may write to.
func (b *Binary) RunTests(ctx context.Context, workDir string) (proc.Result, Trace, error) {
	dir, err := b.newRun()
	if err != nil {
		return proc.Result{}, Trace{}, err
	}
	out, err := b.spec.Go.Exec(ctx, proc.Cmd{
		Args: []string{b.executable(), "-test.v=test2json", "-test.paniconexit0"},
		Dir:  workDir,
		Env:  b.env(dir),
	})
	return out, b.readTrace(dir), err
}

// env leaves tracing off, for the binary to turn on once its packages are initialized.
func (b *Binary) env(run string) []string {
	return b.spec.Go.With("CROSSEXAM_RUN="+run, rewrite.TraceVar+"=").Env
}

func (b *Binary) newRun() (string, error) {
	dir, err := os.MkdirTemp(b.dir.Path, "run")
	if err != nil {
		return "", err
	}
	return dir, errors.Join(os.Mkdir(filepath.Join(dir, "work"), 0o700), os.Mkdir(filepath.Join(dir, "tmp"), 0o700))
}

const mark = "\x00crossexam\x00"

// marked returns the output between the marks.
func marked(output []byte) string {
	_, after, _ := strings.Cut(string(output), mark)
	between, _, _ := strings.Cut(after, mark)
	return between
}

func unmarked(output []byte) []byte { return []byte(strings.ReplaceAll(string(output), mark, "")) }
