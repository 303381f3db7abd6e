// Package history follows defects from one review of a change to the next.
//
// [Compare] says what became of each finding between two reports. [Rounds] saves
// reviews in a repository, and follows the defects from each to the next in the same way.
package history
