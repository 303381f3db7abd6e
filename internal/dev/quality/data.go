package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
)

// A change is what several reviewers said of one diff.
type change struct {
	findings []finding
	defects  int // how many it is known to have
}

type finding struct {
	panel.Finding
	reviewer string
	truth    []string // the known defects that it describes
}

func readReviews(path string) ([]change, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var changes []change
	for i, line := range strings.Split(string(data), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var review struct {
			Golden   []json.RawMessage
			Findings []struct {
				Reviewer, ID, Title, Text, File string
				Line                            int
				Golden                          []string
			}
		}
		if err := json.Unmarshal([]byte(line), &review); err != nil {
			return nil, fmt.Errorf("%s:%d: want one change as a JSON object: %w", path, i+1, err)
		}
		c := change{defects: len(review.Golden)}
		for _, f := range review.Findings {
			// The ids are not the reviewers' own, so they must give nothing away.
			opaque := fmt.Sprintf("%.5x", sha256.Sum256([]byte(f.ID)))
			c.findings = append(c.findings, finding{
				Finding:  panel.Finding{ID: opaque, Title: f.Title, Reasoning: f.Text, File: f.File, Line: f.Line},
				reviewer: f.Reviewer,
				truth:    f.Golden,
			})
		}
		changes = append(changes, c)
	}
	return changes, nil
}

func readCases(dir string) ([]change, error) {
	labelled, err := fs.Glob(os.DirFS(dir), "*/labels.json")
	if err != nil {
		return nil, err
	}
	if len(labelled) == 0 {
		return nil, fmt.Errorf("%s holds no case: want folders with a labels.json each", dir)
	}
	var changes []change
	for _, labels := range labelled {
		path := filepath.Join(dir, filepath.Dir(labels))
		c, err := readCase(os.DirFS(path))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		changes = append(changes, c)
	}
	return changes, nil
}

func readCase(dir fs.FS) (change, error) {
	type label struct{ Seat, ID, Group string }
	var labels struct{ Findings []label }
	data, err := fs.ReadFile(dir, "labels.json")
	if err != nil {
		return change{}, err
	}
	if err := json.Unmarshal(data, &labels); err != nil {
		return change{}, fmt.Errorf("labels.json: %w", err)
	}
	replies, err := fs.Glob(dir, "replies/hunt-*.txt")
	if err != nil {
		return change{}, err
	}
	var c change
	for _, name := range replies {
		text, err := fs.ReadFile(dir, name)
		if err != nil {
			return change{}, err
		}
		reply, err := providers.ParseReply(text, panel.Hunt())
		if err != nil {
			return change{}, fmt.Errorf("%s: %w", name, err)
		}
		seat := strings.TrimSuffix(filepath.Base(name), ".txt")
		for _, f := range reply.Findings {
			i := slices.IndexFunc(labels.Findings, func(l label) bool { return l.Seat == seat && l.ID == f.ID })
			if i < 0 {
				return change{}, fmt.Errorf("labels.json has no label for %q of %s", f.ID, seat)
			}
			truth := []string{labels.Findings[i].Group}
			c.findings = append(c.findings, finding{Finding: f, reviewer: seat, truth: truth})
		}
	}
	if len(c.findings) != len(labels.Findings) {
		return change{}, fmt.Errorf("labels.json has %d findings, and replies/hunt-*.txt have %d",
			len(labels.Findings), len(c.findings))
	}
	return c, nil
}
