package gotool

import (
	"cmp"
	"fmt"
	"go/token"
	"path"
	"slices"

	"github.com/crossexam/crossexam/internal/store/atomicfile"
)

const (
	scratchDir = ".crossexam-emptying" // within the private copy, the one place that a sandbox can write
	emptiedVar = "CROSSEXAM_EMPTIED"   // the id of the function to empty
	reachedVar = "CROSSEXAM_REACHED"   // a directory, to get a file for each id that is reached
)

// switchFile is added to each package that has a mutant. It is written for the
// oldest Go, and its names cannot clash with the package's own.
const switchFile = `package %s

import (
	crossexamOS "os"
	crossexamAtomic "sync/atomic"
)

var (
	crossexamID, crossexamDir = crossexamOS.Getenv(%q), crossexamOS.Getenv(%q)
	crossexamSeen             [%d]int32
)

func crossexamEmptied(n int, id string) bool {
	if crossexamAtomic.LoadInt32(&crossexamSeen[n]) == 0 {
		crossexamAtomic.StoreInt32(&crossexamSeen[n], 1)
		if crossexamDir != "" {
			crossexamOS.Mkdir(crossexamDir+"/"+id, 0777)
		}
	}
	return id == crossexamID
}
`

type insertion struct {
	at   token.Pos
	text string
}

// addSwitches rewrites the mutants' files below dir. Lines keep their numbers.
func addSwitches(dir string, mutants []*mutant) error {
	byFile := map[string][]*mutant{}
	for _, m := range mutants {
		byFile[m.path] = append(byFile[m.path], m)
	}
	for name, own := range byFile {
		file := own[0].file
		var edits []insertion
		for _, m := range own {
			edits = append(edits, m.insertions()...)
		}
		slices.SortFunc(edits, func(a, b insertion) int { return cmp.Compare(b.at, a.at) })
		src := slices.Clone(file.src)
		for _, e := range edits {
			src = slices.Insert(src, file.position(e.at).Offset, []byte(e.text)...)
		}
		if err := atomicfile.Write(dir, name, src); err != nil {
			return err
		}
		helper := fmt.Appendf(nil, switchFile, file.Name.Name, emptiedVar, reachedVar, len(mutants))
		if err := atomicfile.Write(dir, path.Join(path.Dir(name), "crossexam_switch.go"), helper); err != nil {
			return err
		}
	}
	return nil
}

// insertions put the switch at the top of the body. They also name the results
// _, so that a bare return gives zero values whatever their types are.
func (m *mutant) insertions() []insertion {
	edits := []insertion{{m.decl.Body.Lbrace + 1, fmt.Sprintf(`if crossexamEmptied(%d, "%[1]d") { return };`, m.id)}}
	results := m.decl.Type.Results
	switch {
	case results.NumFields() == 0 || len(results.List[0].Names) > 0:
	case !results.Opening.IsValid():
		edits = append(edits, insertion{results.Pos(), "(_ "}, insertion{results.End(), ")"})
	default:
		for _, field := range results.List {
			edits = append(edits, insertion{field.Pos(), "_ "})
		}
	}
	return edits
}
