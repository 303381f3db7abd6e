package match

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

var (
	divides = Finding{
		ID: "divide-by-zero", Title: "Mean divides by zero on an empty slice",
		Text: "len(xs) is 0, so the division panics.",
		File: "mean.go", Line: 9, Function: "Mean", Quote: "return sum / len(xs)",
	}
	unchecked = Finding{
		Rule: "lint", Numbered: true, ID: "lint-errcheck-a-go", Title: "the error of f.Close, opened at line 3, is lost",
		File: "a.go", Line: 5, Function: "Save", Quote: "f.Close()",
	}
	failing = Finding{Rule: "test-failed", ID: "test-failed-TestA", Title: "TestA fails", File: "a_test.go", Line: 4}
)

func with(f Finding, edit func(*Finding)) Finding {
	edit(&f)
	return f
}

func TestIsItTheSameFinding(t *testing.T) {
	stored := with(unchecked, func(f *Finding) { f.Function, f.Quote = "", "" })
	reword := func(f *Finding) {
		f.ID, f.Title, f.Line = "empty-panic", "An empty slice makes Mean divide by zero", 20
	}
	for name, c := range map[string]struct {
		was             Finding
		edit            func(*Finding)
		strict, lenient bool
	}{
		"reworded and moved":        {divides, reword, true, true},
		"its file is renamed":       {divides, func(f *Finding) { f.File, f.Quote = "average.go", "x" }, true, true},
		"its function is moved":     {divides, func(f *Finding) { f.File = "stats.go" }, true, true},
		"in another file":           {divides, func(f *Finding) { f.File, f.Function = "rate.go", "Rate" }, false, false},
		"in other code":             {divides, func(f *Finding) { f.Function, f.Quote = "Rate", "x" }, false, true},
		"another defect there":      {divides, func(f *Finding) { f.ID, f.Title, f.Text = "b", "Rounds", "" }, false, false},
		"a tool says it":            {divides, func(f *Finding) { f.Rule = "vet" }, false, false},
		"a test fails in new words": {failing, func(f *Finding) { f.Title, f.Line = "It panics", 9 }, true, true},
		"another test":              {failing, func(f *Finding) { f.ID += "B" }, false, false},
		"a report is renumbered":    {unchecked, func(f *Finding) { f.ID += "-2" }, true, true},
		"it cites a moved line": {unchecked, func(f *Finding) {
			f.Title = "the error of f.Close, opened at line 13, is lost"
		}, true, true},
		"another message":         {unchecked, func(f *Finding) { f.Title = "the error of g.Close is lost" }, false, false},
		"in another function":     {unchecked, func(f *Finding) { f.Function = "Load" }, false, false},
		"a copy in its function":  {unchecked, func(f *Finding) { f.Line, f.Twin = 8, 5 }, false, true},
		"stored, and moved":       {stored, func(f *Finding) { f.Line = 50 }, true, true},
		"stored, beside a twin":   {stored, func(f *Finding) { f.Twin = 2 }, true, true},
		"stored, and in the base": {stored, func(f *Finding) { f.Twin = 5 }, false, true},
	} {
		for strict, want := range map[bool]bool{true: c.strict, false: c.lenient} {
			m := Matcher{Strict: strict, Renamed: map[string]string{"mean.go": "average.go"}}
			pairs := m.Pairs([]Finding{c.was}, []Finding{with(c.was, c.edit)})
			assert.Equal(t, want, len(pairs) == 1, "%s, strict %t", name, strict)
		}
	}
}

func TestANumberedFindingPairsOnce(t *testing.T) {
	at := func(line int) Finding { return with(unchecked, func(f *Finding) { f.Line = line }) }
	pairs := Matcher{Strict: true}.Pairs([]Finding{at(5), at(30)}, []Finding{at(32), at(15), at(6)})
	assert.ElementsMatch(t, []Pair{{0, 2}, {1, 0}}, pairs)
}

func TestFingerprint(t *testing.T) {
	moved := with(divides, func(f *Finding) { f.ID, f.Line, f.Quote = "other", 20, "return  sum/len(xs)" })
	assert.Equal(t, divides.Fingerprint(), moved.Fingerprint())
	assert.NotEqual(t, divides.Fingerprint(), with(divides, func(f *Finding) { f.Function = "Rate" }).Fingerprint())
}

func TestGroupJoinsAFileAndItsTest(t *testing.T) {
	groups := func(file, test string) int {
		var all []Finding
		for _, seat := range []string{"a", "b"} {
			all = append(all,
				with(divides, func(f *Finding) { f.Source, f.File = seat, file }),
				with(divides, func(f *Finding) { f.Source, f.File, f.Function = seat, test, "" }))
		}
		return len(Group(all, func(f Finding) Finding { return f }, nil))
	}
	for file, test := range map[string]string{
		"cart.go": "cart_test.go", "app/cart.py": "tests/test_cart.py", "cart.ts": "cart.spec.ts", "Cart.java": "CartTest.java",
	} {
		assert.Equal(t, 1, groups(file, test), test)
	}
	for _, other := range []string{"order_test.go", "cart_linux.go", "old/cart_test.go", "cart_test.py"} {
		assert.Equal(t, 2, groups("cart.go", other), other)
	}
}

func TestTwoReportsOfOneLine(t *testing.T) {
	was := with(divides, func(f *Finding) {
		f.Text = "Call Mean(nil).\nmean.go:9 return sum / len(xs)\n" + f.Text + "\nReturn 0 for an empty slice."
	})
	for _, c := range []struct {
		id, title, text string
		same            bool
	}{
		{"truncates", "Mean drops the fraction instead of rounding",
			"Mean([]int{1, 2}) gives 1.\nmean.go:9\nInteger division truncates.\nAdd half the count first.", false},
		{"overflow", "Mean overflows for large values", "mean.go:9 return sum / len(xs)\nThe sum wraps around.", false},
		{"no-values", "Mean panics when it is given nothing", "With an empty input the divisor is zero.", true},
		{"empty-input-panic", "Integer division by zero for no values", "", true},
	} {
		is := with(divides, func(f *Finding) { f.ID, f.Title, f.Text = c.id, c.title, c.text })
		assert.Equal(t, c.same, len(Matcher{}.Pairs([]Finding{was}, []Finding{is})) == 1, c.title)
	}
}
