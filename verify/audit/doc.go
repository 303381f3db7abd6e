// Package audit keeps a trail of reviews, and answers questions about it.
//
// # Recording
//
// [In] gives a repository's [Trail]. [Trail.AddReport] records a review with its
// commits, ballots, decisions and cost, and [Trail.AddStep] records an author's
// turn. Secrets are masked, and the diff's text is left out. Any number of
// processes may add at once, and adding costs the same however long the trail is.
//
// # Asking
//
// [Trail.Show] and [Trail.Search] find records. [Trail.Independence] says
// whether the seats catch different things. When a defect gets past a review,
// record it with [Trail.AddEscape]; [Trail.ErrorRate] counts those.
//
// # What the chain proves
//
// The trail is a file of JSON Lines, and each record holds the hash of the one
// before. Every query checks that chain, so a record that was edited, removed or
// moved gives [ErrDamaged], beside the answer from the sound ones. A record torn
// by a crash or a full disk loses only itself.
//
// The hashes have no key. Whoever can write the file can drop its last records,
// or compute the chain anew. To rule that out, keep the latest record's Hash
// somewhere else, and look it up with [Trail.Show].
package audit
