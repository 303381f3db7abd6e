// Package history follows defects from one review of a change to the next.
//
// [Defects] lists what a report leaves to be mended, and [Follow] says what
// became of each in a later report. [Rounds] saves reviews in a repository, and
// follows the defects from each to the next.
package history
