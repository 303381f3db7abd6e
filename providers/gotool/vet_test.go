package gotool_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/providers/gotool"
)

func TestVet(t *testing.T) {
	t.Parallel()
	const a, b = "func A(x int) { x = x }\n", "func B(x int) { x = x }\n"
	const command, toolList = "package main\nfunc main() {}", "//go:build tools\n\npackage tools\n"
	reply := play(t, gotool.Vet(nil), map[string]scenario{
		"new":     {files{"p.go": "package p\n"}, files{"p.go": "package p\n" + a}, []string{"p.go:2 vet"}},
		"shifted": {files{"p.go": "package p\n" + a}, files{"p.go": "package p\n" + b + "\n" + a}, []string{"p.go:2 vet"}},
		"moved":   {files{"p.go": "package p\n" + a}, files{"p.go": "package p\n", "q.go": "package p\n\n" + a}, nil},
		"plan9":   {files{"p.go": "package p\n"}, files{"p_plan9.go": "package p\n" + a}, []string{"p_plan9.go:2 vet"}},
		"tagged":  {files{"p.go": "package p\n"}, files{"q.go": "//go:build e2e && !short\n\npackage p\nvar _ = missing"}, []string{"q.go:4 build-broken"}},
		"script":  {files{"p.go": "package p\n"}, files{"gen.go": "//go:build ignore\n\npackage main\n" + a}, []string{"gen.go:4 vet"}},
		"sibling": {
			files{"a_plan9.go": "package p\nconst A = 1", "b_plan9.go": "package p\nconst B = A"},
			files{"a_plan9.go": "package p"}, []string{"b_plan9.go:2 build-broken"},
		},
		"bystander": {
			files{"p.go": "package p\nconst A = 1", "b_plan9.go": "package p\nconst B = A"},
			files{"p.go": "package p\nconst C = 1"}, []string{"b_plan9.go:2 build-broken"},
		},
		"importer": {
			files{"lib/p.go": "package p\nconst A = 1", "u.go": "//go:build e2e\n\npackage u\nimport \"example.com/m/importer/lib\"\nconst B = p.A"},
			files{"lib/p.go": "package p"}, []string{"u.go:5 build-broken"},
		},
		"lost": {
			files{"p.go": "package p\nconst B = A", "a.go": "//go:build !plan9\n\npackage p\nconst A = 1", "a_plan9.go": "package p\nconst A = 2"},
			files{"a_plan9.go": gone}, []string{"p.go:2 build-broken"},
		},
		"tools": {files{"cmd/m.go": command}, files{"tools.go": toolList + `import _ "example.com/m/tools/cmd"`}, nil},
		"notool": {
			files{"cmd/m.go": command}, files{"tools.go": toolList + "import _ \"example.com/m/notool/cmd\"\nimport _ \"cmd/none\""},
			[]string{"tools.go:5 build-broken"},
		},
		"plugin": {
			files{"cmd/m.go": command, "p.go": "package p\nconst A = 1"},
			files{"paid.go": "//go:build paid\n\npackage p\nimport _ \"example.com/m/plugin/cmd\""}, []string{"paid.go:4 build-broken"},
		},
		"ancient": {files{"p.go": "package p\n"}, files{"old.go": "//go:build !go1.5\n\npackage p\n"}, nil},
	})
	assert.Len(t, reply.Examined, 13)
	require.Len(t, reply.Unexamined, 1)
	assert.Equal(t, "ancient/old.go", reply.Unexamined[0].File)
}

// Not parallel, so that each review has the same path, and so the same cache.
func TestVetSeesWhatItOnceAnalysedAsADependency(t *testing.T) {
	lib := fmt.Sprintf("package p // %d\nfunc A(x int) { x = x }", time.Now().UnixNano())
	play(t, gotool.Vet(nil), map[string]scenario{"p": {files{"p.go": lib}, files{"u/u.go": "package u\nimport _ \"example.com/m/p\""}, nil}})
	play(t, gotool.Vet(nil), map[string]scenario{"p": {nil, files{"p.go": lib}, []string{"p.go:2 vet"}}})
	play(t, gotool.Vet(nil), map[string]scenario{"p": {files{"p.go": lib}, files{"p.go": lib + "\n// More."}, nil}})
}

func TestVetVouchesOnlyForWhatBuilds(t *testing.T) {
	t.Parallel()
	reply := play(t, gotool.Vet(nil), map[string]scenario{
		"bad":  {edit: files{"p.go": "package p\nvar _ = missing"}},
		"good": {edit: files{"p.go": "package p\n"}},
	})
	assert.Equal(t, []string{"good/p.go"}, reply.Examined)
	require.Len(t, reply.Unexamined, 1)
	assert.Contains(t, reply.Unexamined[0].Why, "undefined: missing")
}
