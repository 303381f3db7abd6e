package scope

import (
	"regexp"
	"strconv"
)

// A Breakage is a build that failed.
type Breakage struct {
	What   string // the package or module at fault
	Output string
	Places []Place // of the errors that lie in the tree
}

// A Place is a line of a file of the tree.
type Place struct {
	File string
	Line int
}

var errorAt = regexp.MustCompile(`(?m)^(?:vet: )?\s*((?:[A-Za-z]:)?[^:\n]+\.\w+):(\d+)(?::\d+)?:`)

// Breakage reads what the go command printed when it failed in m.
func (t *Tree) Breakage(m *Module, what, output string) *Breakage {
	b := &Breakage{What: what, Output: output}
	for _, match := range errorAt.FindAllStringSubmatch(output, -1) {
		if file, ok := t.Rel(m, match[1]); ok {
			line, _ := strconv.Atoi(match[2])
			b.Places = append(b.Places, Place{file, line})
		}
	}
	return b
}

var machineFault = regexp.MustCompile(`(?m)dial tcp|module lookup disabled|\b(Get|reading) "?https?://|git ls-remote|` +
	`toolchain not available|requires go >= .*running go|C compiler ".*" not found|executable file not found|` +
	`requires cgo|no space left on device|signal: killed|resource temporarily unavailable`)

// MayBeTheMachines reports whether the fault may be this machine's, not the code's.
func (b *Breakage) MayBeTheMachines() bool { return machineFault.MatchString(b.Output) }
