package unittest_test

import (
	"errors"
	"testing"
	"testing/fstest"

	"github.com/crossexam/crossexam/examples/unittest"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/verifytest"
)

func TestLabel(t *testing.T) {
	change := verify.SnapshotOf(nil, fstest.MapFS{"pay.go": {Data: []byte("package pay\n")}})
	for _, c := range []struct {
		skeptic *fake.Skeptic
		want    string
	}{
		{fake.Clean(), "ready"},
		{fake.Finds(panel.Finding{ID: "pays-twice", File: "pay.go", Line: 1}), "needs-work"},
		{fake.Fails(errors.New("overloaded")), "needs-a-person"},
		{fake.Says("Looks good to me!"), "needs-a-person"},
	} {
		if got, err := unittest.Label(t.Context(), c.skeptic, change); got != c.want || err != nil {
			t.Errorf("Label = %q, %v; want %q", got, err, c.want)
		}
		if asked := c.skeptic.Asked(); asked[0].Subject.Files[0].Path != "pay.go" {
			t.Errorf("the seats were shown %v", asked[0].Subject.Files)
		}
	}
}

func TestTwoOfThreeConfirm(t *testing.T) {
	change := verify.SnapshotOf(nil, fstest.MapFS{"pay.go": {Data: []byte("package pay\n")}})
	defect := panel.Finding{ID: "pays-twice", Title: "A retry pays twice", File: "pay.go", Line: 1, Severity: panel.High}
	seats := panel.Of(fake.Finds(defect), panel.Correctness, panel.Security).With(panel.Seat{Skeptic: fake.Clean()})

	report, err := verify.Verifier{Panel: seats}.Review(t.Context(), change, panel.Hunt())
	if err != nil {
		t.Fatal(err)
	}
	verifytest.Confirms(t, report, "pays-twice")
}
