package workspace

import "context"

// A Furnisher is a tree that comes from a repository, and so can make a copy
// of itself behave as a checkout does. Only witnesses ask it to: a model's copy
// has no history.
type Furnisher interface {
	// Furnish adds to dir, which holds the tree's files, a .git of its own and
	// the files of submodules. It returns the directories outside dir that git
	// then reads, which a sandbox has to show.
	Furnish(ctx context.Context, dir string) (borrowed []string, err error)
}
