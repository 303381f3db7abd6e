package providers

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/format/loosejson"
	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

var scoresShape = shape{"scores", "feedback"}

// scores reads the answer to a rating. A score may stand under "scores", in
// the feedback, or in both if they agree.
func (r *reader) scores(s *scan) error {
	answer, err := s.only()
	if err != nil {
		return err
	}
	for _, list := range answer.All("scores", "feedback") {
		for _, item := range list.Items {
			if err := r.score(item); err != nil {
				return err
			}
		}
	}
	r.Scores = slices.DeleteFunc(r.Scores, func(s panel.Score) bool { return s.Value == 0 })
	if len(r.Scores) == 0 {
		return unreadable("it scores none of the criteria")
	}
	if overall := answer.Get("overall").String(); overall != "" {
		r.note("overall: %s", overall)
	}
	return nil
}

// A fraction is dropped, so that it cannot lift a score to its threshold.
var scorePattern = regexp.MustCompile(`^\s*([1-9]|10)(\.\d+)?\s*(/\s*10)?\s*$`)

// score merges one item, which is a name with a number or an object, into r.Scores.
func (r *reader) score(item loosejson.Value) error {
	name, values := item.Key, []loosejson.Value{item}
	if item.Kind == loosejson.Object {
		values = item.All("score")
		name = cmp.Or(name, item.Get("criterion", "name", "id").Text)
	}
	criterion, ok := r.criterion(name)
	if !ok {
		r.note("left out a score for %s, which is none of the criteria", textenc.Brief(name))
		return nil
	}
	i := slices.IndexFunc(r.Scores, func(s panel.Score) bool { return s.Criterion == criterion })
	if i < 0 {
		i, r.Scores = len(r.Scores), append(r.Scores, panel.Score{Criterion: criterion})
	}
	score := &r.Scores[i]
	for _, v := range values {
		m := scorePattern.FindStringSubmatch(v.Text)
		if m == nil {
			return unreadable("the score %s for %s is not a number from 1 to 10", textenc.Brief(v.String()), criterion)
		}
		n, _ := strconv.Atoi(m[1])
		if score.Value != 0 && score.Value != n {
			return unreadable("it holds conflicting scores for %s", criterion)
		}
		score.Value = n
	}
	score.Details = say.Join("\n", score.Details, item.Get("details").String())
	score.Suggestion = say.Join("\n", score.Suggestion, item.Get("suggestion").String())
	return nil
}

func (r *reader) criterion(name string) (string, bool) {
	named, ok := slice.Find(r.task.Criteria, func(c contract.Criterion) bool { return c.Name == name })
	if !ok {
		named, ok = slice.Find(r.task.Criteria, func(c contract.Criterion) bool {
			return phrase(c.Name) == phrase(name)
		})
	}
	return named.Name, ok
}
