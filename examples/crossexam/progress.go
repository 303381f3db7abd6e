package main

import (
	"fmt"
	"time"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/render"
)

// say prints one line of progress.
func (inv *invocation) say(format string, args ...any) {
	fmt.Fprintln(inv.stderr, render.InertLine(fmt.Sprintf(format, args...)))
}

// progress prints a line as each seat starts a call, and as it ends.
func (inv *invocation) progress(e panel.Event) {
	switch b := e.Ballot; {
	case b != nil && b.Status == panel.Answered:
		inv.say("[%s] answered in %v", e.Seat, b.Elapsed.Round(10*time.Millisecond))
	case b != nil:
		inv.say("[%s] %s: %.300s", e.Seat, b.Status, b.Error)
	case e.Retry != nil:
		inv.say("[%s] asking again: %.300v", e.Seat, e.Retry)
	case e.Parts > 1:
		inv.say("[%s] part %d of %d", e.Seat, e.Part, e.Parts)
	default:
		inv.say("[%s] started", e.Seat)
	}
}
