package providers

import (
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/loosejson"
	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// labelPattern matches a block's label, plain or dressed in Markdown.
// As a heading it needs no colon.
var labelPattern = regexp.MustCompile(`^(?i)([ \t#*_-]*)(verdict|claim[ _]?id|claim|attacks?(?:[ _]tried)?|` +
	`evidence|confidence|severity|explanation|reasoning)` +
	`( #?\d+)?[*_ ]*(:(?:[*_]+(?:\s|$))?|\s*$)`)

// labelOf returns the label that begins line, if any, the number in it, and the rest.
func labelOf(line string) (label, number, rest string) {
	line = strings.ReplaceAll(line, "\u00a0", " ")
	m := labelPattern.FindStringSubmatch(line)
	if m == nil || !strings.HasPrefix(m[4], ":") && !strings.ContainsAny(m[1], "#*") && m[3] == "" {
		return "", "", line
	}
	label = loosejson.Fold(m[2])
	switch {
	case strings.HasPrefix(label, "attack"):
		label = "attack"
	case label == "explanation":
		label = "reasoning"
	}
	return label, m[3], line[len(m[0]):]
}

// A block holds the lines under each label of one verdict.
type block map[string][]string

func (b block) text(label string) string {
	text := strings.TrimSpace(strings.Join(b[label], ""))
	if strings.Count(text, "```")%2 == 1 {
		text = strings.TrimSpace(strings.TrimSuffix(text, "```")) // the fence around the block
	}
	return text
}

// splitBlocks cuts prose at each second VERDICT, or at each second CLAIM where
// that comes first. Any other label that comes again is quoted output.
func splitBlocks(prose string) []block {
	var blocks []block
	var current block
	var opener, label string
	for line := range strings.Lines(prose) {
		name, number, rest := labelOf(line)
		if name == "claim" && number != "" {
			name, rest = "claimid", number+"\n"+rest
		}
		if opener == "" && (name == "verdict" || strings.HasPrefix(name, "claim")) {
			opener = name
		}
		if name != "" && (current == nil || current[name] != nil && (name == opener || name == "verdict")) {
			current = block{}
			blocks = append(blocks, current)
		}
		if name != "" && current[name] == nil {
			label, line = name, rest
		}
		if current != nil {
			current[label] = append(current[label], line)
		}
	}
	return slices.DeleteFunc(blocks, func(b block) bool { return b["verdict"] == nil })
}

// blocks reads the verdict blocks in prose.
func (r *reader) blocks(prose string) ([]ruling, error) {
	var rulings []ruling
	for _, b := range splitBlocks(prose) {
		line, _, _ := strings.Cut(b.text("verdict"), "\n")
		answer, ok := answerOf(line)
		switch {
		case !ok && len(b) == 1 && !slices.ContainsFunc(words(line), isVerdictWord):
			continue // a heading, such as "Verdict:" above the JSON
		case !ok:
			return nil, unreadable("the verdict %s is not plainly one of CONFIRMED, REFUTED and INCONCLUSIVE",
				textenc.Brief(line))
		case answer == quorum.Clear && b["attack"] != nil && b["evidence"] == nil && b["confidence"] == nil:
			return nil, unreadable("a verdict block is cut short")
		}
		id, _, _ := strings.Cut(b.text("claimid"), "\n")
		one := ruling{id: id, claim: b.text("claim")}
		f := panel.Finding{Attack: b.text("attack"), Evidence: b.text("evidence"), Reasoning: b.text("reasoning")}
		f.Severity = r.level(&f, "severity", b.text("severity"))
		f.Confidence = r.level(&f, "confidence", b.text("confidence"))
		if saysNothing(f.Attack) {
			f.Attack = ""
		}
		if answer == quorum.Defect && f.Attack != "" && !saysNothing(f.Evidence) {
			f.Proof = panel.Stated
		}
		if f.Reasoning == "" && len(words(b.text("confidence"))) > 1 {
			f.Reasoning = "Confidence: " + b.text("confidence") // it names the largest untested angle
		}
		one.Answer, one.Case = answer, f
		rulings = append(rulings, one)
	}
	return rulings, nil
}

// answerOf reads a VERDICT line: one of the three words first, and no other after it.
func answerOf(line string) (quorum.Answer, bool) {
	all := words(line)
	contradicts := func(word string) bool { return isVerdictWord(word) && word != all[0] }
	if len(all) == 0 || !isVerdictWord(all[0]) || slices.ContainsFunc(all, contradicts) {
		return quorum.Absent, false
	}
	switch all[0] {
	case "confirmed":
		return quorum.Clear, !hedges(line)
	case "refuted":
		return quorum.Defect, true
	}
	return quorum.Absent, true
}

func isVerdictWord(w string) bool { return w == "confirmed" || w == "refuted" || w == "inconclusive" }
