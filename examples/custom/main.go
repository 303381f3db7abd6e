// Command custom plugs in a lens, a policy and a renderer of its own.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"testing/fstest"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
)

// migrations is a lens. One that depends on the subject would be a panel.LensFunc.
var migrations = panel.Brief{
	Name:  "migrations",
	Focus: "Assume that the old code runs against the new schema for an hour. Find the query that breaks.",
}

// unopposed is a policy: one vote sustains a defect, unless a seat looked and cleared it.
type unopposed struct{}

func (unopposed) String() string { return "unopposed" }

func (unopposed) Decide(votes []quorum.Vote) quorum.Decision {
	some := func(a quorum.Answer) bool {
		return slices.ContainsFunc(votes, func(v quorum.Vote) bool { return v.Answer == a })
	}
	switch {
	case some(quorum.Clear):
		return quorum.Decision{Result: quorum.Rejected, Final: true, Why: "a seat cleared it"}
	case some(quorum.Absent):
		return quorum.Decision{Why: "a seat is absent"}
	case some(quorum.Defect):
		return quorum.Decision{Result: quorum.Sustained, Final: true, Why: "nobody cleared it"}
	}
	return quorum.Decision{Result: quorum.Rejected, Final: true, Why: "nobody raised it"}
}

// quickfix is a renderer, for an editor's list of errors.
var quickfix = verify.RendererFunc(func(w io.Writer, r *verify.Report) error {
	text := fmt.Sprintln("review:", r.Outcome)
	for _, e := range r.Confirmed {
		text += render.InertLine(fmt.Sprintf("%s:%d: %s (%s)", e.File, e.Line, e.Title, e.Note)) + "\n"
	}
	_, err := io.WriteString(w, text)
	return err
})

func main() {
	change := fstest.MapFS{"0042.sql": {Data: []byte("ALTER TABLE users DROP COLUMN email;\n")}}
	found := fake.Finds(panel.Finding{
		ID: "column-in-use", Title: "The old code still reads email", File: "0042.sql", Line: 1,
	})
	v := verify.Verifier{
		Panel: panel.Of(fake.Clean(), panel.Correctness, panel.Security).
			With(panel.Seat{Skeptic: found, Lens: migrations}),
		Policy: unopposed{},
	}
	report, err := v.Review(context.Background(), verify.SnapshotOf(nil, change), panel.Hunt())
	if err == nil {
		err = quickfix.Render(os.Stdout, report)
	}
	if err != nil {
		log.Fatal(err)
	}
}
