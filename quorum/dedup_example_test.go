package quorum_test

import (
	"fmt"
	"time"

	"github.com/crossexam/crossexam/quorum"
)

func ExampleDedup() {
	type ticket struct{ id, tenant, text string }
	tickets := []ticket{
		{"T1", "flat 2", "The lift is stuck on the third floor"},
		{"T2", "flat 2", "No hot water since Monday"},
		{"T3", "flat 5", "Lift stuck between floors, doors closed"},
		{"T4", "flat 7", "The shower has no hot water"},
		{"T5", "flat 7", "A bicycle blocks the stairs"},
	}
	groups := quorum.Dedup(tickets, func(t ticket) string { return t.id }, &quorum.DedupOptions[ticket]{
		Traits: func(t ticket) quorum.Traits { return quorum.Traits{Source: t.tenant, Text: t.text} },
	})
	for _, group := range groups {
		fmt.Println(len(group), group[0].text)
	}
	// Output:
	// 2 The lift is stuck on the third floor
	// 2 No hot water since Monday
	// 1 A bicycle blocks the stairs
}

func ExampleDedup_ownLikeness() {
	laps := []time.Duration{61 * time.Second, 95 * time.Second, 60 * time.Second, 63 * time.Second}
	fmt.Println(quorum.Dedup(laps, time.Duration.String, &quorum.DedupOptions[time.Duration]{
		Likeness:  func(a, b time.Duration) float64 { return min(a, b).Seconds() / max(a, b).Seconds() },
		Threshold: 0.9,
	}))
	// Output: [[1m1s 1m0s 1m3s] [1m35s]]
}
