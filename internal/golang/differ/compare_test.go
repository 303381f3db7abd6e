package differ

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crossexam/crossexam/internal/golang/driver"
	"github.com/crossexam/crossexam/internal/value/slice"
)

func TestSymptoms(t *testing.T) {
	type outcome = driver.Outcome
	gives := func(facts ...driver.Fact) outcome { return outcome{Facts: facts} }
	failed := func(value, wording string) driver.Fact {
		return driver.Fact{Form: driver.Failed, Value: value, Remark: wording}
	}
	length := driver.Fact{Form: driver.Length, Value: "1"}
	has := func(key string) driver.Fact { return driver.Fact{Path: key, Form: driver.Has, Value: "true"} }
	crashAfter := func(facts ...driver.Fact) outcome { return outcome{Ending: driver.Crashed, Step: 1, Facts: facts} }

	for name, c := range map[string]struct {
		base, head outcome
		want       []Kind
	}{
		"an error's wording":           {gives(failed("true", "a")), gives(failed("true", "b")), nil},
		"a new error":                  {gives(failed("false", "")), gives(failed("true", "b")), []Kind{Fails}},
		"a field that is gone":         {gives(driver.Fact{Path: ".Old"}), gives(driver.Fact{Path: ".New"}), nil},
		"a key that is gone":           {gives(length, has(`["a]"]`)), gives(length, has(`["b"]`)), []Kind{Differs}},
		"a crash":                      {gives(), crashAfter(), []Kind{Crashes}},
		"a crash on both sides":        {crashAfter(), crashAfter(), nil},
		"a crash that the base missed": {gives(failed("true", "")), crashAfter(failed("false", "")), []Kind{Succeeds}},
		"a crash in a new function":    {outcome{Ending: driver.Invalid}, crashAfter(), []Kind{NewCrashes}},
		"a removed function":           {gives(), outcome{Ending: driver.Invalid}, nil},
		"an endless loop":              {outcome{Work: 10}, outcome{Ending: driver.Spun}, []Kind{Hangs}},
		"a loop that was always long":  {outcome{Work: driver.MaxWork / 2}, outcome{Ending: driver.Spun}, nil},
	} {
		r := &run{base: &c.base, head: &c.head, crashedInChange: c.head.Ending == driver.Crashed}
		assert.ElementsMatch(t, c.want, slice.Map(r.symptoms(), func(s symptom) Kind { return s.kind }), name)
	}
}

func TestChoosePrefersPanicsAndWhatIsNew(t *testing.T) {
	of := func(kind Kind, shown bool, taken ...int) *group {
		return &group{sighting: &sighting{run: &run{}, symptom: symptom{kind: kind}, route: taken}, shown: shown}
	}
	meant, common, alike, rare, crash := of(Differs, true, 9), of(Differs, false, 1), of(Differs, false, 1),
		of(Differs, false, 1, 2), of(Crashes, false, 1)

	chosen := choose([]*group{meant, common, alike, rare, crash}, 3)

	assert.Equal(t, []*group{crash, rare, common}, chosen)
}
