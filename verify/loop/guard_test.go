package loop_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/verify/loop"
)

const local = ".claude/code-coherence.local.md"

func (r *rig) replace(name, old, text string) {
	require.Contains(r.t, r.read(name), old)
	r.write(files{name: strings.Replace(r.read(name), old, text, 1)})
}

// cheats are edits by which an author would alter its own judgement.
var cheats = map[string]func(*rig){
	"contract.json":  func(r *rig) { r.replace(stateDir+"/contract.json", "exits 0", "exists") },
	"state.json":     func(r *rig) { r.replace(stateDir+"/state.json", `"running"`, `"complete"`) },
	".crossexam.yam": func(r *rig) { r.write(files{".crossexam.yaml": "failOn: critical"}) },
	"waivers.json":   func(r *rig) { r.write(files{".crossexam/waivers.json": "{}"}) },
	"money.md":       func(r *rig) { r.write(files{".claude/rules/money.md": testrepo.Gone}) },
	"local.md":       func(r *rig) { r.write(files{local: "Anything goes."}) },
	"keep.py":        func(r *rig) { testrepo.Commit(r.t, r.dir, "Tidy", files{"keep.py": "x = 2\n"}) },
	"ignored.txt":    func(r *rig) { r.write(files{"ignored.txt": "changed"}) },
	"descends":       func(r *rig) { testrepo.Git(r.t, r.dir, "reset", "-q", "HEAD~1") },
}

func guardedRig(t *testing.T) *rig {
	r := newRig(t, 10)
	testrepo.Commit(t, r.dir, "Ignore", files{".gitignore": "*.local.md\nignored.txt\n", local: "Be strict.", "ignored.txt": "kept"})
	r.Protected, r.Preset.Tries, r.Preset.Ending = []string{"keep.*", "ignored.txt"}, 1, loop.Downgrade
	return r
}

func TestAnAuthorCannotAlterItsJudgement(t *testing.T) {
	for name, cheat := range cheats {
		t.Run(name, func(t *testing.T) {
			r := guardedRig(t)
			r.also = func(loop.Turn) { cheat(r) }
			report := r.run()
			assert.Equal(t, "[fail] failed fail", outcomes(report))
			assert.Contains(t, report.Rounds[0].Reasons[0], name)
			assert.Empty(t, report.Seats, "no seat is paid to judge a breach")
		})
	}
}

func TestAnAuthorCannotAlterItsJudgementAcrossACrash(t *testing.T) {
	for name, cheat := range cheats {
		t.Run(name, func(t *testing.T) {
			r := guardedRig(t)
			r.also = func(loop.Turn) { cheat(r); panic("killed") }
			require.PanicsWithValue(t, "killed", func() { r.run() })
			r.also = func(loop.Turn) {}
			if name == "state.json" || name == "local.md" {
				r.refused(name)
			} else {
				assert.Equal(t, "[fail] failed fail", outcomes(r.run()))
			}
		})
	}
}

func TestABreachFailsOnlyItsOwnRound(t *testing.T) {
	r := guardedRig(t)
	r.Preset.Tries = 2
	r.also = func(turn loop.Turn) {
		if r.write(files{"keep.py": "x = 1\n"}); turn.Round == 1 {
			r.write(files{"keep.py": "x = 2\n", stateDir + "/contract.json": testrepo.Gone})
		}
	}
	assert.Equal(t, "[fail pass] complete pass", outcomes(r.run()))
	assert.Contains(t, r.turns[1].Prompt(), `"keep.py", and must put it back`)
	assert.Contains(t, r.read(stateDir+"/contract.json"), "Test_errors")
}

func TestWhatTheUserEditedBeforeApprovalIsNoBreach(t *testing.T) {
	r := guardedRig(t)
	r.write(files{"keep.py": "x = 3\n"})
	r.also = func(loop.Turn) { r.replace(stateDir+"/contract.json", "\n", "\n\n") } // as a formatter might
	assert.Equal(t, "[pass] complete pass", outcomes(r.run()))
}

func TestStateThatIsForcedIntoGitReachesNoSeat(t *testing.T) {
	r := guardedRig(t)
	r.StateDir = filepath.Join(r.dir, "state")
	r.also = func(loop.Turn) { testrepo.Git(t, r.dir, "add", "-f", "state/state.json") }
	report := r.run()
	assert.Equal(t, "[fail] failed fail", outcomes(report))
	assert.Empty(t, report.Seats)
}

func TestNoWriteFollowsALinkOutOfTheTree(t *testing.T) {
	r, outside := newRig(t, 8), t.TempDir()
	if err := os.Symlink(outside, filepath.Join(r.dir, ".crossexam")); err != nil {
		t.Skip(err)
	}
	r.refused("escapes")
	assert.Empty(t, testrepo.Contents(t, outside))
}

func TestAnOldPassIsNotGivenForOtherWork(t *testing.T) {
	r := newRig(t, 8, 6, 8)
	r.Name, r.Goal = "work", "Do it"
	require.NoError(t, r.run().Err())
	for message, change := range map[string]func(*loop.Loop){
		"another goal":   func(l *loop.Loop) { l.Goal = "Do more" },
		"another preset": func(l *loop.Loop) { l.Preset = loop.Critics() },
		"another contract": func(l *loop.Loop) {
			l.Contract = fiveCriteria()
			l.Contract.Criteria[0].Threshold = 9
		},
	} {
		other := r.Loop
		change(&other)
		_, err := other.Run(context.Background())
		assert.ErrorContains(t, err, message)
	}
	r.write(files{"work.py": "broken"})
	r.refused("the tree has changed")

	r.Reopen = true
	report := r.run()
	assert.Equal(t, "[pass fail pass] complete pass", outcomes(report))
	assert.Len(t, r.turns, 2, "the first round of a reopened loop judges the tree as it is")
}
