package verify

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/repo/glob"
	"github.com/crossexam/crossexam/internal/repo/layout"
	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/panel"
)

// readSettings reads what shapes the review from the base, so that a change cannot weaken it.
func (d *draft) readSettings() (err error) {
	trusted := d.trustedFiles().FS()
	d.requested = deep.Copy(d.req.Task())
	if d.req.Configure != nil {
		if err := d.req.Configure(trusted, &d.req); err != nil {
			return err
		}
	}
	d.configured = d.req.Task()
	if err := cmp.Or(glob.Validate(d.req.Exclude), glob.Validate(d.req.Carry)); err != nil {
		return err
	}
	rules, unread := layout.ReadRules(trusted)
	for _, rule := range rules {
		d.Subject.Rules = append(d.Subject.Rules, panel.Fact(rule))
	}
	for _, err := range unread {
		d.Notes = append(d.Notes, fmt.Sprintf("A rule was left out: %v.", err))
	}
	d.Subject.Rules = append(d.Subject.Rules, d.req.Rules...)
	d.Notes = append(d.Notes, d.req.Notes...)
	d.Waivers, err = readWaivers(trusted)
	return err
}

// readGuides puts first among the rules the base's guides for the changed files.
func (d *draft) readGuides() {
	const room = 64 << 10 // bytes in every prompt
	var paths []string
	for _, f := range d.Subject.Files {
		paths = append(paths, f.Path, f.OldPath)
	}
	guides, unread := layout.ReadGuides(d.base.FS(), paths)
	var rules []panel.Fact
	left := room
	for _, guide := range guides {
		if len(guide.Text) > left {
			unread = append(unread, fmt.Errorf("with %s the guides would be over %d KiB", guide.Name, room>>10))
			continue
		}
		left -= len(guide.Text)
		rules = append(rules, panel.Fact(guide))
	}
	for _, err := range unread {
		d.Notes = append(d.Notes, fmt.Sprintf("A rule was left out: %v.", err))
	}
	d.Subject.Rules = append(rules, d.Subject.Rules...)
}

// trustedFiles returns the base with the user's untracked settings. It holds them
// against the head's, so that no change stops later reviews unseen, and the one that
// mends them is not stopped itself. What is broken on both sides is left to fail.
func (d *draft) trustedFiles() tree.Entries {
	trusted, proposed := overlay(d.base, d.local), overlay(d.head, d.local)
	if d.req.filesOnly() {
		return trusted
	}
	mended := func(check func(fs.FS) error) error {
		before, after := check(trusted.FS()), check(proposed.FS())
		if before == nil && after != nil {
			d.Causes = append(d.Causes, Cause{Kind: SettingsBroken, Detail: oneLine(after)})
		}
		if after != nil {
			return nil
		}
		return before
	}
	if err := mended(checkWaivers); err != nil {
		// With no waivers a review is only stricter.
		d.Notes = append(d.Notes, "The change mends the waivers, so none were honoured; the base has: "+oneLine(err))
		trusted = maps.Clone(trusted)
		delete(trusted, layout.Waivers)
	}
	if d.req.CheckSettings == nil {
		return trusted
	}
	if err := mended(d.req.CheckSettings); err != nil {
		d.Causes = append(d.Causes, Cause{Kind: SettingsMended, Detail: oneLine(err)})
		trusted = maps.Clone(trusted)
		files := layout.Configuration()
		maps.DeleteFunc(trusted, func(name string, _ tree.Entry) bool { return glob.Match(files, name) })
	}
	return trusted
}

func checkWaivers(tree fs.FS) error {
	_, err := readWaivers(tree)
	return err
}

func oneLine(err error) string {
	return textenc.Clip(strings.ReplaceAll(secret.Mask(err.Error()), "\n", "; "), 1000)
}

// overlay returns under with the files of over. It changes neither, and may be under itself.
func overlay(under, over tree.Entries) tree.Entries {
	if len(over) > 0 {
		under = maps.Clone(under)
		maps.Copy(under, over)
	}
	return under
}

// noteSettingsEdits names edits to the files that shape a review.
func (d *draft) noteSettingsEdits() {
	note := func(globs []string, consequence string) {
		for _, f := range d.Subject.Files {
			if !f.Whole && (glob.Match(globs, f.Path) || glob.Match(globs, f.OldPath)) {
				d.Notes = append(d.Notes, "The change edits "+f.Path+", which sets terms for reviews; "+consequence)
			}
		}
	}
	note(append(layout.Settings(), "/.gitattributes"), "such settings are read from the base.")
	note([]string{"{contract,*.contract}.{json,yaml,yml,md}"}, "a probe reads it as the change left it.")
}

// markedGenerated returns a test for the paths that the root .gitattributes calls generated.
func markedGenerated(base fs.FS) func(name string) bool {
	type mark struct {
		glob      string
		generated bool
	}
	var marks []mark
	data, _ := fs.ReadFile(base, ".gitattributes")
	for line := range strings.Lines(textenc.Decode(data)) {
		fields := strings.Fields(line)
		for i, attr := range fields {
			if i > 0 && strings.Contains(attr, "linguist-generated") && !strings.HasPrefix(fields[0], "#") {
				marks = append(marks, mark{fields[0], strings.TrimSuffix(attr, "=true") == "linguist-generated"})
			}
		}
	}
	return func(name string) bool {
		for _, m := range slices.Backward(marks) {
			if glob.Match([]string{m.glob}, name) {
				return m.generated
			}
		}
		return false
	}
}
