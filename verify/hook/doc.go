// Package hook reviews a coding agent's work each time the agent wants to stop.
//
// The agent runs a command, and gives it an event as JSON. [Hook.Handle] reviews the
// working tree, and [Agent.Write] prints the answer in that agent's dialect. The
// command must then exit 0, since agents give other statuses meanings of their own.
//
//   - If the review passes, or no file has changed, the agent stops.
//   - If it fails, the agent is sent back with the findings, a few times at most.
//   - If it still fails, escalates, runs out of time or cannot run, the person is told.
//
// The work is all that differs from the default branch. Where the agent commits to
// that branch itself, it is all since the session began or last passed. A hook that
// also gets the event for a session's start knows that commit, and leaves alone a
// tree that the agent has not touched.
//
// What a hook remembers of a session is kept in the user's cache directory, never in the tree.
//
// The dialects follow the agents' documentation and source. None was run against the agent itself.
package hook
