package wasm_test

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/golang/driver"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/providers/witness"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/wasm"
)

// BenchmarkInputs has the differential witness compare two forms of a small function in each
// sandbox. An input is one or more calls, and inputs/s is for one side, with its starts.
func BenchmarkInputs(b *testing.B) {
	const source = "package m\n\nimport \"strings\"\n\nfunc Words(s string) int {\n\treturn %s\n}\n"
	side := func(result string) testrepo.Files {
		return testrepo.Files{"go.mod": testrepo.GoMod, "m.go": fmt.Sprintf(source, result)}
	}
	base, head := side("len(strings.Fields(s))"), side("len(strings.Fields(strings.TrimSpace(s)))")
	for name, isolation := range map[string]witness.Isolation{"bwrap": witness.Bubblewrap{}, "wasm": wasm.Sandbox{}} {
		b.Run(name, func(b *testing.B) {
			m := &meter{Isolation: isolation}
			v := verify.Verifier{Panel: panel.Panel{}.With(gotool.Differential(&gotool.Options{Isolation: m}))}
			for b.Loop() {
				_, err := v.Review(b.Context(), verify.SnapshotOf(testrepo.FS(base), testrepo.FS(head)), panel.Hunt())
				require.NoError(b, err)
			}
			require.NotZero(b, m.inputs.Load(), "the sandbox ran nothing")
			b.ReportMetric(float64(m.inputs.Load())/time.Duration(m.spent.Load()).Seconds(), "inputs/s")
		})
	}
}

// A meter counts the inputs that a sandbox's programs answer, and their time.
type meter struct {
	witness.Isolation
	inputs, spent atomic.Int64
}

func (m *meter) Load(ctx context.Context, path string) (witness.Program, error) {
	program, err := m.Isolation.Load(ctx, path)
	return metered{program, m}, err
}

type metered struct {
	witness.Program
	meter *meter
}

func (p metered) Run(ctx context.Context, e witness.Execution) (witness.Output, error) {
	start := time.Now()
	out, err := p.Program.Run(ctx, e)
	if slices.Contains(e.Args, driver.IsDriver) {
		p.meter.spent.Add(int64(time.Since(start)))
		p.meter.inputs.Add(int64(len(driver.Outcomes(out.Stdout))))
	}
	return out, err
}
