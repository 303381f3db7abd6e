package diff

import (
	"errors"
	"slices"
	"strings"
)

// An Edit replaces the lines First to Last of a file, counted from 1, with Text.
type Edit struct {
	First, Last int
	Text        string
}

// Apply returns content as the edit leaves it.
func (e Edit) Apply(content string) string {
	lines := slices.Collect(strings.Lines(content))
	return strings.Join(slices.Replace(lines, e.First-1, e.Last, e.Text), "")
}

// Target splits a patch of one file into the path that it names, which may be
// empty, and its hunks.
func Target(patch string) (path, hunks string, err error) {
	header, rest, ok := strings.Cut("\n"+strings.ReplaceAll(patch, "\r\n", "\n"), "\n@@")
	if !ok {
		return "", "", errors.New("it is no unified diff")
	}
	if strings.Contains(rest, "\n+++ ") {
		return "", "", errors.New("it changes more than one file")
	}
	if _, named, ok := strings.Cut(header, "\n+++ "); ok {
		path, _, _ = strings.Cut(named, "\t")
	}
	return strings.TrimPrefix(strings.TrimSpace(path), "b/"), "@@" + strings.TrimRight(rest, "\n"), nil
}

// EditOf returns the one edit of content that hunks amount to. They may have been
// written by hand: each is placed by its text, and its numbers only break a tie.
func EditOf(content, hunks string) (Edit, error) {
	before := slices.Collect(strings.Lines(content))
	ending := "\n"
	if strings.Contains(content, "\r\n") {
		ending = "\r\n"
	}
	var after []string
	next := 0
	for _, hunk := range splitHunks(hunks) {
		at := place(before, next, hunk)
		if at < 0 {
			return Edit{}, errors.New("it does not apply")
		}
		after = append(after, before[next:at]...)
		for _, line := range hunk {
			if line.Op == '+' {
				after = append(after, line.Text+ending)
				continue
			}
			if line.Op == ' ' {
				after = append(after, before[at])
			}
			at++
		}
		next = at
	}
	after = append(after, before[next:]...)
	if slices.Equal(before, after) {
		return Edit{}, errors.New("it changes nothing")
	}
	// An edit replaces at least one line, so an insertion takes in a neighbour.
	first, kept := 0, 0
	for first < min(len(before)-1, len(after)) && before[first] == after[first] {
		first++
	}
	for first+kept < min(len(before)-1, len(after)) && before[len(before)-1-kept] == after[len(after)-1-kept] {
		kept++
	}
	return Edit{First: first + 1, Last: len(before) - kept, Text: strings.Join(after[first:len(after)-kept], "")}, nil
}

// splitHunks returns the lines of each hunk, less headers and remarks.
func splitHunks(hunks string) (all [][]Line) {
	for line := range Lines(hunks) {
		if line.Op == '@' {
			all = append(all, nil)
		} else if len(all) > 0 && strings.IndexByte(" +-", line.Op) >= 0 {
			all[len(all)-1] = append(all[len(all)-1], line)
		}
	}
	return all
}

// place returns the index, no less than from, at which lines hold the hunk's old text, or -1.
func place(lines []string, from int, hunk []Line) int {
	old := slices.DeleteFunc(slices.Clone(hunk), func(line Line) bool { return line.Op == '+' })
	same := func(have string, want Line) bool { return strings.TrimSpace(have) == strings.TrimSpace(want.Text) }
	distance := func(at int) int { return max(at+1-old[0].Old, old[0].Old-at-1) }
	best := -1
	for at := from; len(old) > 0 && at+len(old) <= len(lines); at++ {
		fits := slices.EqualFunc(lines[at:at+len(old)], old, same)
		if fits && (best < 0 || distance(at) < distance(best)) {
			best = at
		}
	}
	return best
}
