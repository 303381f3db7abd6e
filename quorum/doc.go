// Package quorum counts votes and groups duplicates. It is pure, and knows
// nothing of code review.
//
// # Counting
//
// A [Vote] answers one question: is there a defect? A [Policy] turns the votes
// of all declared voters into a [Decision]. Pass one vote for each voter, those
// who never answered too: the zero Vote is absent, and a policy stays undecided
// for as long as the absent could change its result.
//
// # Grouping
//
// Votes can only be counted once it is known which reports are about the same
// thing. [Dedup] groups values of any type, by key or by likeness.
//
// # Independence
//
// A quorum of voters who all miss the same things is worth one voter.
// [Overlaps] measures that for each pair.
package quorum
