package scope

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"

	"github.com/crossexam/crossexam/internal/golang/toolchain"
)

// A Breakage is a build that failed.
type Breakage struct {
	What   string // the package or module at fault
	Output string
	Places []Place // of the errors that lie in the tree
}

// A Place is a line of a file of the tree.
type Place struct {
	File         string
	Line, Column int // a column of 0 is unknown
}

var errorAt = regexp.MustCompile(`(?m)^(?:vet: )?\s*((?:[A-Za-z]:)?[^:\n]+\.\w+):(\d+)(?::(\d+))?:`)

// Breakage reads what the go command printed when it failed in m.
func (t *Tree) Breakage(m *Module, what, output string) *Breakage {
	b := &Breakage{What: what, Output: output}
	for _, match := range errorAt.FindAllStringSubmatch(output, -1) {
		if file, ok := t.Rel(m, match[1]); ok {
			line, _ := strconv.Atoi(match[2])
			column, _ := strconv.Atoi(match[3])
			b.Places = append(b.Places, Place{file, line, column})
		}
	}
	return b
}

var machineFault = regexp.MustCompile(`(?m)dial tcp|module lookup disabled|\b(Get|reading) "?https?://|git ls-remote|` +
	`toolchain not available|requires go >= .*running go|C compiler ".*" not found|executable file not found|` +
	`requires cgo|no space left on device|signal: killed|resource temporarily unavailable`)

// MayBeTheMachines reports whether the fault may be this machine's, not the code's.
func (b *Breakage) MayBeTheMachines() bool { return machineFault.MatchString(b.Output) }

// Build builds packages without their tests, and returns the breakages by directory.
func (t *Tree) Build(ctx context.Context, pkgs []*Package) (map[string]*Breakage, error) {
	broken := map[string]*Breakage{}
	for batches := ByModule(pkgs); len(batches) > 0; batches = batches[1:] {
		batch, m := batches[0], batches[0][0].Module
		var refused *toolchain.Refusal
		switch err := t.Go(m).Build(ctx, Patterns(batch)...); {
		case err == nil:
		case !errors.As(err, &refused):
			return nil, err
		case len(batch) > 1: // one by one, to learn which
			batches = slices.AppendSeq(batches, slices.Chunk(batch, 1))
		default:
			what := batch[0].Path
			if culprit := failedPackage.FindStringSubmatch(refused.Output); culprit != nil {
				what = culprit[1]
			}
			broken[batch[0].Dir] = t.Breakage(m, what, refused.Output)
		}
	}
	return broken, nil
}

var failedPackage = regexp.MustCompile(`(?m)^# (\S+)$`)
