package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/match"
	"github.com/crossexam/crossexam/quorum"
)

const panelSize = 3

// A method groups the findings on one change. The first of a group speaks for it.
type method struct {
	name  string
	group func([]finding) [][]finding
}

func methods() []method {
	key := func(f finding) string { return f.identity().Key() }
	return []method{
		{"by key", func(fs []finding) [][]finding { return quorum.Dedup(fs, key, nil) }},
		{"by likeness", func(fs []finding) [][]finding { return match.Group(fs, finding.identity, nil) }},
	}
}

func (f finding) identity() match.Finding {
	text := strings.Join([]string{f.Attack, f.Evidence, f.Reasoning, f.Fix}, "\n")
	return match.Finding{Source: f.reviewer, ID: f.ID, Title: f.Title, Text: text, File: f.File, Line: f.Line}
}

// A score counts the answers given, the answers wanted, and those that are both.
type score struct{ right, given, wanted int }

func (s *score) add(t score) {
	s.right, s.given, s.wanted = s.right+t.right, s.given+t.given, s.wanted+t.wanted
}

func (s score) f1() float64 { return ratio(2*s.right, s.given+s.wanted) }

func ratio(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

// pairScore asks of two reviewers' findings whether they are one defect. If
// neither describes a known defect there is no telling, and they are left out.
func pairScore(changes []change, m method) score {
	var s score
	for _, c := range changes {
		var findings []finding
		var groupOf []int
		for g, group := range m.group(c.findings) {
			for _, f := range group {
				findings, groupOf = append(findings, f), append(groupOf, g)
			}
		}
		for i, a := range findings {
			for j, b := range findings[:i] {
				if a.reviewer == b.reviewer || len(a.truth)+len(b.truth) == 0 {
					continue
				}
				merged := groupOf[i] == groupOf[j]
				same := slices.ContainsFunc(a.truth, func(id string) bool { return slices.Contains(b.truth, id) })
				s.add(score{right: count(merged && same), given: count(merged), wanted: count(same)})
			}
		}
	}
	return s
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// reportScore scores what is reported of a change against its known defects.
// A defect reported twice is right once.
func reportScore(c change, reported []finding) score {
	found := map[string]bool{}
	for _, f := range reported {
		for _, id := range f.truth {
			found[id] = true
		}
	}
	return score{right: len(found), given: len(reported), wanted: c.defects}
}

func soloScore(changes []change, reviewer string) score {
	var s score
	for _, c := range only(changes, []string{reviewer}) {
		s.add(reportScore(c, c.findings))
	}
	return s
}

// quorumScore scores the groups in which at least two reviewers have a part.
func quorumScore(changes []change, m method) score {
	var s score
	for _, c := range changes {
		var confirmed []finding
		for _, group := range m.group(c.findings) {
			if slices.ContainsFunc(group, func(f finding) bool { return f.reviewer != group[0].reviewer }) {
				confirmed = append(confirmed, group[0])
			}
		}
		s.add(reportScore(c, confirmed))
	}
	return s
}

// rankReviewers lists the reviewers, the best alone first.
func rankReviewers(changes []change) []string {
	f1 := map[string]float64{}
	for _, c := range changes {
		for _, f := range c.findings {
			if _, ok := f1[f.reviewer]; !ok {
				f1[f.reviewer] = soloScore(changes, f.reviewer).f1()
			}
		}
	}
	return slices.SortedFunc(maps.Keys(f1), func(a, b string) int {
		return cmp.Or(cmp.Compare(f1[b], f1[a]), cmp.Compare(a, b))
	})
}

// panelsOf lists every choice of three reviewers.
func panelsOf(reviewers []string) [][]string {
	var panels [][]string
	for i, a := range reviewers {
		for j, b := range reviewers[:i] {
			for _, c := range reviewers[:j] {
				panels = append(panels, []string{a, b, c})
			}
		}
	}
	return panels
}

// only returns the changes with no findings but those of the reviewers.
func only(changes []change, reviewers []string) []change {
	kept := slices.Clone(changes)
	for i, c := range kept {
		kept[i].findings = slices.DeleteFunc(slices.Clone(c.findings), func(f finding) bool {
			return !slices.Contains(reviewers, f.reviewer)
		})
	}
	return kept
}
