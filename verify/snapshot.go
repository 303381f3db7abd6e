package verify

import (
	"context"
	"errors"
	"io/fs"
	"reflect"
	"slices"

	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/panel"
)

// A Snapshot is a subject with its trees. It may be reviewed many times, also
// at once, and its fields may be changed before that.
type Snapshot struct {
	Subject panel.Subject
	Trees   panel.Trees
	Root    string   // the top of the user's tree; empty for [SnapshotOf]
	Waivers []Waiver // from the base, so that a change cannot waive its own findings
	Notes   []string // for the report
	Causes  []Cause  // what stands in the way of a pass before any seat runs

	Since *Report // see Request.Since

	// Probe, if set, is the result of a probe of the head, which counts in the verdict.
	Probe *probe.Result

	requested, configured panel.Task // the request's task, before and after its Configure

	dir     string // the request's
	err     error  // from SnapshotOf, which Review returns
	closers []func() error
}

// SnapshotOf returns the change from base to head, with no need of git. It
// copies both into memory; a nil tree is empty. If they cannot be read or do not
// differ, [Verifier.Review] returns the error. The snapshot need not be closed.
func SnapshotOf(base, head fs.FS) *Snapshot {
	d := &draft{Snapshot: &Snapshot{}}
	var errBase, errHead error
	d.base, errBase = tree.LoadAll(base)
	d.head, errHead = tree.LoadAll(head)
	if d.err = errors.Join(errBase, errHead); d.err == nil {
		d.err = d.finish(context.Background())
	}
	return d.Snapshot
}

// Task returns the task that the request implies, as its Configure left it.
func (s *Snapshot) Task() panel.Task { return s.configured }

// taskFor returns what to put to the seats for task. Configure works on a copy of
// the request, so the caller's [Request.Task] lacks what it set, and must not stand in for that.
func (s *Snapshot) taskFor(task panel.Task) panel.Task {
	lists := panel.Task{Claims: task.Claims, Candidates: task.Candidates, Criteria: task.Criteria}
	if reflect.DeepEqual(lists, s.requested) {
		task.Claims, task.Candidates = s.configured.Claims, s.configured.Candidates
	}
	return task
}

// Close releases the trees.
func (s *Snapshot) Close() (err error) {
	for _, release := range slices.Backward(s.closers) {
		err = errors.Join(err, release())
	}
	s.closers = nil
	return err
}

func (s *Snapshot) assignment(task panel.Task, round int) panel.Assignment {
	return panel.Assignment{Subject: s.Subject, Trees: s.Trees, Task: task, Round: round}
}
