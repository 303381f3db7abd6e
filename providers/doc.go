// Package providers turns a language model into a [panel.Skeptic].
//
// # Seating a model
//
// The packages openai, anthropic and gemini each give a [Model], and
// [NewSkeptic] makes it a skeptic that one seat or many can share. The skeptic
// writes the prompt, lets the model read, list and search both trees, and reads
// its reply. Its [Options] add commands in a sandbox, a [Price], and a cache
// that makes a rerun free. A refusal, a truncation, a prompt that the server cut
// short or an endless use of tools is an error, and so never a vote.
// [CheckSeat] tries a seat on a tiny change, and says step by step what worked.
//
// # Adding a model
//
// Implement Generate: one turn of a conversation, in your vendor's format. The
// package modeltest checks the result, and fake.Model stands in for one in tests.
// [Ask] and [AskJSON] put any other question to a Model.
//
// # Doing without one
//
// [Prompt] and [ParseReply] are the two ends of a seat, for a skeptic that gets
// its answer some other way. The package command joins them by a program, and
// [Saved] seats a reply that was given earlier.
package providers
