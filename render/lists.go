package render

import (
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

// lists are a report's findings and claims, sorted into the sections that people read.
type lists struct {
	refuted, confirmed, advice, questions, undecided, noted, unconfirmed, held, waived, dismissed section
}

func listsOf(r *verify.Report) lists {
	var questions, notes, unconfirmed []item
	for i, it := range entries(r, r.Unconfirmed) {
		switch {
		case r.Unconfirmed[i].IsNote() && it.Severity < panel.Medium:
			it.Depth = withEvidence
			notes = append(notes, it)
		case r.Unconfirmed[i].IsNote():
			it.Depth = wholeCase
			notes = append(notes, it)
		case it.Witness:
			questions = append(questions, it)
		default:
			unconfirmed = append(unconfirmed, it)
		}
	}
	blocking := slice.Filter(r.Confirmed, func(e verify.Entry) bool { return !e.Advice })
	advice := entries(r, slice.Filter(r.Confirmed, func(e verify.Entry) bool { return e.Advice }))
	for i := range advice {
		advice[i].Depth = wholeCase
	}
	return lists{
		refuted:     list("Failed Claims", cell{"refuted", bad}, rulings(r, r.FailedClaims, verify.Fail)),
		confirmed:   list("Confirmed Defects", cell{"confirmed", bad}, entries(r, blocking)),
		advice:      list("Advice", cell{"advice", caution}, advice),
		questions:   list("Needs a Person", cell{"needs a person", caution}, questions),
		undecided:   list("Undecided Claims", undecided, rulings(r, r.UndecidedClaims, verify.Escalate)),
		noted:       list("Observed", cell{"note", faint}, notes),
		unconfirmed: list("Unconfirmed", cell{"unconfirmed", faint}, unconfirmed),
		held:        list("Claims That Held", cell{"held", good}, rulings(r, r.HeldClaims, verify.Pass)),
		waived:      list("Waived", cell{"waived", faint}, entries(r, r.Waived)),
		dismissed:   list("Dismissed", cell{"dismissed", faint}, entries(r, r.Dismissed)),
	}
}

var undecided = cell{"undecided", caution}

// list makes a section, in which the items that bear on the outcome have their whole case.
func list(title string, status cell, items []item) section {
	for i, it := range items {
		if status.Tone == bad || it.Undecided {
			items[i].Depth = wholeCase
		}
	}
	return section{Title: title, Status: status, Items: items}
}

// open returns all but the dismissed, the most pressing first.
func (l lists) open() []section {
	return []section{
		l.refuted, l.confirmed, l.questions, l.undecided, l.advice, l.noted, l.unconfirmed, l.held, l.waived,
	}
}
