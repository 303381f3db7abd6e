package providers

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/crossexam/crossexam/internal/format/loosejson"
	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/panel"
)

var findingsShape = shape{"findings", "isreal"}

// findings reads the answer to a hunt or a check.
func (r *reader) findings(s *scan) error {
	answer, err := s.only()
	if err != nil {
		return err
	}
	if err := r.findingsIn(answer); err != nil {
		return err
	}
	clean := !slices.ContainsFunc(r.Findings, func(f panel.Finding) bool { return !f.Cleared })
	if clean && (alleges(answer) || contradicts(answer) || refutesInProse(s.prose.String())) {
		return unreadable("it lists no defect under findings, and alleges one elsewhere")
	}
	return nil
}

// findingsIn reads an answer's findings and failed attacks.
func (r *reader) findingsIn(answer loosejson.Value) error {
	items, err := findingsOf(answer)
	if err != nil {
		return err
	}
	for i, item := range items {
		f := r.finding(item, "correctedseverity", "severity")
		isReal, ok := decide(item, "isreal")
		if !ok {
			return unreadable("finding %d does not give isReal as true or false", i+1)
		}
		f.Cleared = !isReal
		f.ID = r.candidateID(cmp.Or(f.ID, slug(f.Title), "finding-"+strconv.Itoa(i+1)))
		r.Findings = append(r.Findings, f)
	}
	for _, attack := range answer.Get("attacksthatfailed", "failedattacks").List() {
		if text := attack.String(); !saysNothing(text) {
			r.FailedAttacks = append(r.FailedAttacks, text)
		}
	}
	return nil
}

// findingsOf returns the list in an answer, which may be the bare list.
func findingsOf(answer loosejson.Value) ([]loosejson.Value, error) {
	if answer.Kind == loosejson.Array && len(answer.Items) == 1 && answer.Items[0].Has("findings") {
		answer = answer.Items[0]
	}
	lists := answer.All("findings")
	if answer.Kind == loosejson.Array {
		lists = []loosejson.Value{answer}
	}
	switch {
	case len(lists) == 0:
		return nil, unreadable("it has no list of findings")
	case slices.ContainsFunc(lists, func(l loosejson.Value) bool { return !l.Equal(lists[0]) }):
		return nil, unreadable("it holds conflicting lists of findings")
	case slices.ContainsFunc(lists[0].List(), func(f loosejson.Value) bool { return f.Kind != loosejson.Object }):
		return nil, unreadable("a finding is not an object")
	}
	return lists[0].List(), nil
}

// candidateID returns id as the candidate that it names spells it.
func (r *reader) candidateID(id string) string {
	spelled, folded := id, loosejson.Fold(id)
	for _, c := range r.task.Candidates {
		if c.ID == id {
			return id
		}
		if strings.EqualFold(c.ID, id) || spelled == id && loosejson.Fold(c.ID) == folded && slug(c.ID) == slug(id) {
			spelled = c.ID
		}
	}
	return spelled
}

// finding reads the fields that decide nothing, so it cannot fail.
func (r *reader) finding(v loosejson.Value, severityKeys ...string) panel.Finding {
	text := func(names ...string) string { return v.Get(names...).String() }
	f := panel.Finding{
		ID:        strings.TrimSpace(text("id")),
		Title:     text("title", "summary"),
		File:      strings.TrimSpace(text("file", "path")),
		Location:  strings.ReplaceAll(text("location", "line", "lines"), "\n", ", "),
		Quote:     text("quote"),
		Attack:    text("attack", "attacks", "attackstried"),
		Evidence:  text("evidence"),
		Reasoning: text("explanation", "reasoning", "description"),
		Fix:       text("fix"),
		Repro:     r.repro(v.Get("repro")),
		Patch:     v.Get("patch").Text,
	}
	f.Promised, _ = decide(v, "claimedfixed")
	f.Severity = r.level(&f, "severity", text(severityKeys...))
	f.Confidence = r.level(&f, "confidence", text("confidence"))
	f.Line = cmp.Or(lineOf(text("line")), lineOf(f.Location))
	if m := placePattern.FindStringSubmatch(cmp.Or(f.File, f.Location)); m != nil {
		f.File, f.Line = m[1], cmp.Or(f.Line, lineOf(m[2]))
	}
	return f
}

// level reads the first word of text. An unknown one is noted, and costs nothing else.
func (r *reader) level(f *panel.Finding, what, text string) panel.Level {
	if strings.TrimSpace(text) == "" {
		return 0
	}
	var level panel.Level
	if all := words(text); len(all) == 0 || level.UnmarshalText([]byte(all[0])) != nil {
		note := "unknown " + what + " " + textenc.Brief(text)
		f.Note = strings.TrimPrefix(f.Note+"; "+note, "; ")
		r.note("%s", note)
	}
	return level
}

func (r *reader) repro(v loosejson.Value) *panel.Reproduction {
	repro := panel.Reproduction{
		Path: v.Get("path", "file").Text, Content: v.Get("content").String(), Test: v.Get("test").Text,
	}
	if command := v.Get("command"); command.Kind == loosejson.Scalar {
		repro.Command = proc.Shell(command.Text)
	} else {
		for _, arg := range command.Items {
			repro.Command = append(repro.Command, arg.Text)
		}
	}
	if repro.Path != "" && strings.TrimSpace(repro.Content) != "" {
		return &repro
	}
	if v.String() != "" {
		r.note("left out a repro that lacks a path or content: %s", textenc.Brief(v.String()))
	}
	return nil
}

var (
	placePattern = regexp.MustCompile(`^([^\s,]+\.\w+)(?::|#)(L?\d+)(?:\D|$)`)

	// In order of certainty. A number that is part of a name is no line.
	linePatterns = []*regexp.Regexp{
		regexp.MustCompile(`(?i)(?:\.\w+[:#]L?|\blines?:?\s*|\bL)(\d+)\b`),
		regexp.MustCompile(`(?:^|[,(:@~]|^\S+\s)\s*(\d+)\s*(?:$|[-–—,;:()]|\.\.|(?:to|and|in)\b)`),
	}
)

// lineOf returns the first line that a location names, or zero.
func lineOf(location string) int {
	for _, pattern := range linePatterns {
		if m := pattern.FindStringSubmatch(location); m != nil {
			if n, err := strconv.ParseInt(m[1], 10, 32); err == nil {
				return int(n)
			}
		}
	}
	return 0
}

// words returns the runs of letters and digits in text, in lower case.
func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text),
		func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func slug(title string) string {
	all := words(title)
	return strings.Join(all[:min(len(all), 8)], "-")
}
