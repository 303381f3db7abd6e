package verify_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/verify"
)

// A waiver of the first release has neither the function nor the code.
const storedVetWaiver = `{"schema": 1, "waivers": [{"reason": "On purpose.", "finding": {
	"id": "vet-printf-p-go", "rule": "vet", "file": "p.go", "line": 6, "severity": "medium",
	"title": "fmt.Sprintf format %d has arg s of wrong type string"}}]}`

func TestAVetWaiverCoversOneReport(t *testing.T) {
	const top, padding = "package m\n\nimport \"fmt\"\n", "\n// One.\n// Two.\n// Three.\n// Four.\n"
	wrong := func(name, verb string) string {
		return fmt.Sprintf("\nfunc %s(s string) string {\n\treturn fmt.Sprintf(%q, s)\n}\n", name, verb)
	}
	a, b := wrong("A", "%d"), wrong("B", "%d")
	vet := func(base, head string, waivers []verify.Waiver) *verify.Report {
		v := verify.Verifier{Panel: panel.Panel{}.With(gotool.Vet(nil)), Terms: verify.Terms{Waivers: waivers}}
		snap := verify.SnapshotOf(testrepo.FS(module, files{"p.go": base}), testrepo.FS(module, files{"p.go": head}))
		return review(t, v, snap, panel.Hunt())
	}
	functions := func(entries []verify.Entry) (names string) {
		for _, e := range entries {
			names += e.Function
		}
		return names
	}
	stored, err := verify.ParseWaivers([]byte(storedVetWaiver))
	require.NoError(t, err)
	first := vet("package m\n", top+a, nil).Confirmed[0]
	require.Equal(t, stored[0].Finding.Title, first.Title)
	assert.Equal(t, "367f01eac8de4824", first.Fingerprint, "as the first release gave it")
	current := []verify.Waiver{{Reason: "On purpose.", Finding: first.Finding}}

	for name, c := range map[string]struct{ base, head, waived, confirmed string }{
		"its lines moved":          {"package m\n", top + padding + a, "A", ""},
		"a copy comes with it":     {"package m\n", top + a + b, "A", "B"},
		"another mistake":          {"package m\n", top + wrong("B", "%f"), "", "B"},
		"a later copy":             {top + a, top + a + b, "", "B"},
		"a later copy on its line": {top + a, top + b + padding + a, "", "B"},
	} {
		for age, waivers := range map[string][]verify.Waiver{"stored": stored, "current": current} {
			r := vet(c.base, c.head, waivers)
			assert.Equal(t, c.waived, functions(r.Waived), "%s, %s", name, age)
			assert.Equal(t, c.confirmed, functions(r.Confirmed), "%s, %s", name, age)
		}
	}
	assert.Equal(t, "B", functions(vet("package m\n", top+b+a, current).Confirmed), "the ids have shifted")
}
