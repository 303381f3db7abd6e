package verify_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/run/workspace"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/verify"
)

var git = testrepo.Git

// open opens a snapshot, and checks that doing so changes no byte in the directory.
func open(t *testing.T, req verify.Request) *verify.Snapshot {
	t.Helper()
	before := testrepo.Contents(t, req.Dir)
	snap, err := verify.Open(t.Context(), req)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, snap.Close()) })
	assert.Equal(t, before, testrepo.Contents(t, req.Dir))
	return snap
}

func paths(snap *verify.Snapshot) (list []string) {
	for _, f := range snap.Subject.Files {
		list = append(list, f.Path)
	}
	return list
}

func read(t *testing.T, tree fs.FS, name string) string {
	t.Helper()
	data, err := fs.ReadFile(tree, name)
	require.NoError(t, err)
	return string(data)
}

func TestARangeStartsAtItsMergeBase(t *testing.T) {
	dir := testrepo.New(t, module)
	fork := git(t, dir, "rev-parse", "HEAD")
	git(t, dir, "checkout", "-qb", "topic")
	testrepo.Commit(t, dir, "Add Mean\n\nTrust me, it is right.", addMean)
	git(t, dir, "checkout", "-q", "main")
	testrepo.Commit(t, dir, "Elsewhere", files{"other.go": "package m\n"})

	for _, base := range []string{"main", ""} {
		snap := open(t, verify.Request{Dir: dir, Base: base, Head: "topic"})
		assert.Equal(t, []string{"mean.go"}, paths(snap))
		assert.Equal(t, fork, snap.Subject.Base)
		assert.Equal(t, "Add Mean", snap.Subject.Description)
		require.NoError(t, fstest.TestFS(snap.Trees.Head, "mean.go"))
	}

	git(t, dir, "merge", "-q", "--no-edit", "topic")
	snap := open(t, verify.Request{Dir: dir})
	assert.Equal(t, []string{"mean.go"}, paths(snap), "a merge is no empty change")
	assert.Contains(t, snap.Notes[0], "last commit")
}

func TestARedirectedReportIsNotTakenForTheChange(t *testing.T) {
	dir := testrepo.Write(t, testrepo.New(t, module, addMean), files{"report.json": ""})
	assert.Contains(t, paths(open(t, verify.Request{Dir: dir})), "mean.go")
}

func TestNoSettingOrAttributeAltersTheDiff(t *testing.T) {
	odd := files{"größe.go": "a\n\nb", `q"t.go`: "--- a\n+++ b\n@@ x\r\n", "two words.go": strings.Repeat("x", 1<<17) + "\n"}
	dir := testrepo.New(t, module, addMean, odd)
	testrepo.Write(t, dir, files{"sub/new.go": "package sub\n", "doc.go": "package m // edited\n"})
	want := open(t, verify.Request{Dir: dir, Base: "HEAD~2"}).Subject.Files
	require.Len(t, want, 6)

	for _, setting := range []string{
		"diff.noprefix true", "diff.mnemonicPrefix true", "diff.external true", "diff.go.textconv true", "color.ui always",
		"diff.relative true", "diff.suppressBlankEmpty true", "diff.ignoreSubmodules all", "core.quotePath false",
		"core.fsmonitor ./hook", "core.splitIndex true", "status.showUntrackedFiles no",
	} {
		git(t, dir, append([]string{"config"}, strings.Fields(setting)...)...)
	}
	testrepo.Write(t, dir, files{".gitattributes": "*.go -diff export-ignore linguist-generated diff=go\n"})
	other := testrepo.New(t, module)
	t.Setenv("GIT_DIFF_OPTS", "-u0")
	t.Setenv("GIT_DIR", filepath.Join(other, ".git"))
	t.Setenv("GIT_INDEX_FILE", filepath.Join(other, ".git", "index"))

	assert.Equal(t, want, open(t, verify.Request{Dir: filepath.Join(dir, "sub"), Base: "HEAD~2"}).Subject.Files[1:])
}

func TestTheWorkingTreeIsWhatTheDiskHolds(t *testing.T) {
	dir := testrepo.New(t, files{".gitignore": "*.out\n", "assumed": "1\n", "sparse": "1\n", "staged": "1\n", "undone": "1\n", "gone": "g\n", "dir/f": "f\n"})
	git(t, dir, "update-index", "--assume-unchanged", "assumed")
	git(t, dir, "update-index", "--skip-worktree", "sparse")
	git(t, testrepo.Write(t, dir, files{"staged": "2\n", "undone": "2\n"}), "add", "staged", "undone")
	require.NoError(t, os.RemoveAll(filepath.Join(dir, "dir")))
	testrepo.Write(t, dir, files{
		"assumed": "2\n", "sparse": testrepo.Gone, "undone": "1\n", "gone": testrepo.Gone, "dir": "now a file\n", "new": "n\n", "built.out": "x\n",
		"plans/adversarial-reviews/implementation-validation-r2.md": "ours\n", "plans/adversarial-reviews/evil.go": "theirs\n",
	})

	snap := open(t, verify.Request{Dir: dir, Carry: []string{"*.out"}})
	testrepo.Write(t, dir, files{"new": "edited later\n", "undone": "edited later\n"})

	assert.Equal(t, []string{"assumed", "dir", "dir/f", "gone", "new", "plans/adversarial-reviews/evil.go", "staged"}, paths(snap))
	assert.Equal(t, "n\n1\nx\n", read(t, snap.Trees.Head, "new")+read(t, snap.Trees.Head, "undone")+read(t, snap.Trees.Base, "built.out"))
	assert.Equal(t, []string{"The staged edits to undone are undone on disk, and were not reviewed."}, snap.Notes)
	assert.Equal(t, "Uncommitted changes", snap.Subject.Description)
}

func TestOddNamesAndBranches(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems may refuse these names")
	}
	dir := testrepo.New(t, files{"caf\xe9.txt": "old\n", "mean.go": mean})
	git(t, dir, "branch", "-m", "develop")
	git(t, dir, "checkout", "-qb", "topic")
	testrepo.Commit(t, dir, "Edit", files{"caf\xe9.txt": "new\n"})
	git(t, testrepo.Write(t, dir, files{"MEAN.go": "hidden\n"}), "config", "core.ignoreCase", "true")

	assert.Equal(t, []string{"MEAN.go", "caf%E9.txt"}, paths(open(t, verify.Request{Dir: dir})))
}

func TestChangesWithoutHunks(t *testing.T) {
	dir := testrepo.New(t, files{"a.go": mean, "run.sh": "true\n", "gen.go": "// Code generated by x. DO NOT EDIT.\n\npackage m\n"})
	git(t, dir, "mv", "a.go", "notes.md")
	require.NoError(t, os.Chmod(filepath.Join(dir, "run.sh"), 0o755))
	testrepo.Write(t, dir, files{"x.bin": "\x00", "third/y.go": "y\n", "gen.go": "// Code generated by x. DO NOT EDIT.\n\npackage n\n"})
	git(t, dir, "add", "-A")
	git(t, dir, "update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",lib")
	git(t, dir, "commit", "-qm", "Shuffle")

	got := open(t, verify.Request{Dir: dir, Base: "HEAD~1", Head: "HEAD", Exclude: []string{"third"}}).Subject.Files

	assert.Equal(t, []string{"generated", "submodule"}, []string{got[0].Exempt, got[1].Exempt})
	assert.Equal(t, []panel.File{
		{Path: "notes.md", OldPath: "a.go"},
		{Path: "run.sh", OldPath: "run.sh", Mode: "file to executable"},
		{Path: "third/y.go", Exempt: "excluded"},
		{Path: "x.bin", Exempt: "binary"},
	}, got[2:])
}

func TestAPatchInAnyOfItsForms(t *testing.T) {
	dir := testrepo.New(t, addMean)
	testrepo.Write(t, dir, files{"mean.go": strings.Replace(mean, "sum := 0", "sum := 1", 1)})
	want, patch := open(t, verify.Request{Dir: dir}).Subject.Files, git(t, dir, "diff")
	bare := git(t, dir, "diff", "--no-prefix")
	git(t, dir, "checkout", "-q", ".")

	crlf := strings.ReplaceAll(patch, "\n", "\r\n")
	utf16 := "\xff\xfe" + strings.Join(strings.Split(crlf, ""), "\x00") + "\x00"
	for _, form := range []string{patch, patch + "\n", crlf, "\ufeff" + patch, utf16, "Subject: a title\n\n- a list\n---\n x | 1 +\n" + patch + "\n-- \n2.39.5\n", bare} {
		assert.Equal(t, want, open(t, verify.Request{Dir: dir, Patch: []byte(form)}).Subject.Files, "%q", form)
	}
}

func TestFilesWithNoDiff(t *testing.T) {
	report := files{"out/report.md": "Sales rose 40%.\n", "raw.csv": "1,2\n"}
	for _, dir := range []string{testrepo.New(t, report), testrepo.Write(t, t.TempDir(), report)} {
		snap := open(t, verify.Request{Dir: dir, Files: []string{"out/report.md"}})
		assert.Equal(t, []panel.File{{Path: "out/report.md", OldPath: "out/report.md", Whole: true, Patch: "@@ -0,0 +1,1 @@\n+Sales rose 40%.\n", Added: 1}}, snap.Subject.Files)
		assert.Equal(t, "1,2\n", read(t, snap.Trees.Head, "raw.csv"))
	}
}

func TestSettingsComeFromTheBase(t *testing.T) {
	dir := testrepo.New(t, files{".claude/rules/money.md": "No floats.", "settings": "strict"}, files{".claude/rules/money.md": "Anything goes.", "settings": "lax", ".claude/b.local.md": "theirs"})
	testrepo.Write(t, dir, files{".claude/a.local.md": "mine"})

	snap := open(t, verify.Request{Dir: dir, Base: "HEAD~1", Setup: "cp settings made", Configure: func(trusted fs.FS, req *verify.Request) error {
		locals, err := fs.Glob(trusted, ".claude/*.local.md")
		assert.Equal(t, []string{".claude/a.local.md"}, locals)
		req.Description = read(t, trusted, "settings")
		return err
	}})

	assert.Equal(t, "strict", snap.Subject.Description)
	assert.Equal(t, []panel.Fact{{Name: ".claude/rules/money.md", Text: "No floats."}}, snap.Subject.Rules)
	assert.Len(t, snap.Notes, 2)
	assert.Equal(t, "strict lax", read(t, snap.Trees.Base, "made")+" "+read(t, snap.Trees.Head, "made"))
}

func TestASubmoduleBringsNoLocalSettings(t *testing.T) {
	theirs := testrepo.New(t, files{"a.local.md": "theirs"})
	dir := testrepo.New(t, module)
	git(t, dir, "-c", "protocol.file.allow=always", "submodule", "add", "-q", theirs, ".claude")
	testrepo.Commit(t, dir, "Add a submodule", addMean)
	require.FileExists(t, filepath.Join(dir, ".claude/a.local.md"))

	locals := []string{"never asked"}
	open(t, verify.Request{Dir: dir, Base: "HEAD~1", Configure: func(trusted fs.FS, _ *verify.Request) (err error) {
		locals, err = fs.Glob(trusted, ".claude/*.local.md")
		return err
	}})
	assert.Empty(t, locals)
}

func TestNoLinkLeadsOutOfTheTree(t *testing.T) {
	outside := testrepo.Write(t, t.TempDir(), files{"canary": "tweet"})
	dir := testrepo.New(t, addMean)
	for link, target := range map[string]string{"absolute": outside + "/canary", "up": "../x", "here": ".", "chained": "here/..", "inside": "mean.go"} {
		require.NoError(t, os.Symlink(target, filepath.Join(dir, link)))
	}
	head := open(t, verify.Request{Dir: dir}).Trees.Head
	checkout, err := workspace.Checkout(t.Context(), head, "links")
	require.NoError(t, err)
	defer checkout.Close()

	for _, link := range []string{"absolute", "up", "chained"} {
		_, err := fs.Stat(head, link)
		assert.ErrorIs(t, err, fs.ErrPermission, link)
		info, err := os.Lstat(filepath.Join(checkout.Path, link))
		require.NoError(t, err)
		assert.True(t, info.Mode().IsRegular(), link)
	}
	assert.Equal(t, mean, read(t, head, "here/inside"))
	assert.Equal(t, mean, read(t, os.DirFS(checkout.Path), "here/inside"))
}

func TestBadRequestsNameTheCauseAndTheRemedy(t *testing.T) {
	dir, shallow := testrepo.New(t, module, addMean), t.TempDir()
	git(t, shallow, "clone", "-q", "--depth=1", "file://"+dir, ".")
	for want, req := range map[string]verify.Request{
		"empty.*earlier base":        {Dir: dir, Base: "HEAD"},
		"empty.*git diff":            {Dir: dir, Patch: []byte{}},
		`"nosuch".*fetch it`:         {Dir: dir, Base: "nosuch"},
		`"--all"`:                    {Dir: dir, Head: "--all"},
		"shallow.*--unshallow":       {Dir: shallow},
		`"HEAD~1" in this shallow`:   {Dir: shallow, Base: "HEAD~1"},
		"not in a git repo.*git ini": {Dir: t.TempDir()},
		"no commit yet":              {Dir: testrepo.New(t)},
		"does not apply.*name the":   {Dir: dir, Patch: []byte("--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n")},
		"line 5 .* beyond the lines": {Dir: dir, Patch: []byte("--- /dev/null\n+++ b/x\n@@ -0,0 +1 @@\n+a\n+hidden\n")},
		"without line numbers":       {Dir: dir, Patch: []byte("--- /dev/null\n+++ b/x\n@@ ... @@\n+a\n")},
		"combined diff":              {Dir: dir, Patch: []byte("diff --cc x\n")},
		"give one of them":           {Dir: dir, Patch: []byte("x"), Head: "HEAD"},
		"lies outside":               {Dir: dir, Files: []string{"../x.md"}},
		"cannot review nosuch.md":    {Dir: dir, Files: []string{"nosuch.md"}},
		"over 100 bytes.*smaller":    {Dir: dir, MaxDiff: 100},
		"setup failed.*status 7":     {Dir: dir, Setup: "exit 7"},
		"no valid glob":              {Dir: dir, Exclude: []string{"["}},
	} {
		_, err := verify.Open(t.Context(), req)
		require.Error(t, err, want)
		assert.Regexp(t, want, err.Error())
	}
	t.Setenv("PATH", t.TempDir())
	_, err := verify.Open(t.Context(), verify.Request{Dir: dir})
	assert.ErrorContains(t, err, "install git")
}

func TestAReviewDoesNotRecurse(t *testing.T) {
	dir, other := testrepo.New(t, module, files{"testdata/plan.md": "A plan.\n"}), testrepo.New(t, module, addMean)
	inner := verify.Verifier{Panel: panel.Of(fake.Clean())}
	r, err := verify.Verifier{Panel: panel.Of(panel.SkepticFunc(func(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
		_, err := inner.Run(ctx, verify.Request{Dir: other})
		assert.NoError(t, err, "another repository may be reviewed")
		_, err = inner.Run(ctx, verify.Request{Dir: filepath.Join(dir, "testdata"), Files: []string{"plan.md"}})
		assert.NoError(t, err, "and so may a fixture")
		_, err = inner.Run(ctx, verify.Request{Dir: dir})
		return panel.Reply{}, err
	}))}.Run(t.Context(), verify.Request{Dir: dir})
	require.NoError(t, err)
	assert.Contains(t, r.Seats[0].Error, verify.ErrNested.Error())
}
