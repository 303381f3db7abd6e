// Command dedup groups the alerts of an outage, with no review in sight.
package main

import (
	"fmt"

	"github.com/crossexam/crossexam/quorum"
)

type alert struct{ id, monitor, text string }

func main() {
	alerts := []alert{
		{"a1", "probe", "TLS certificate for the checkout gateway has expired"},
		{"a2", "probe", "Disk on the reporting database is 97% full"},
		{"b1", "logs", "Reporting database cannot write: disk full"},
		{"b2", "logs", "Checkout gateway handshake fails with an expired certificate"},
		{"b3", "logs", "Mail queue is growing"},
	}
	groups := quorum.Dedup(alerts, func(a alert) string { return a.id }, &quorum.DedupOptions[alert]{
		Traits: func(a alert) quorum.Traits { return quorum.Traits{Source: a.monitor, Title: a.text} },
	})
	for _, group := range groups {
		fmt.Printf("%d × %s\n", len(group), group[0].text)
	}
}
