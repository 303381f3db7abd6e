package verify

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/repo/glob"
	"github.com/crossexam/crossexam/internal/repo/layout"
	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/panel"
)

// readSettings reads what shapes the review from the base, so that a change cannot weaken it.
func (d *draft) readSettings() (err error) {
	entries := d.base
	if len(d.local) > 0 {
		entries = maps.Clone(d.base)
		maps.Copy(entries, d.local)
	}
	trusted := entries.FS()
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
	names, err := doublestar.Glob(trusted, layout.Rules, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(slices.Values(names)) {
		text, err := fs.ReadFile(trusted, name)
		if err != nil {
			d.Notes = append(d.Notes, fmt.Sprintf("A rule was left out: %v.", err))
			continue
		}
		d.Subject.Rules = append(d.Subject.Rules, panel.Fact{Name: name, Text: textenc.Decode(text)})
	}
	d.Subject.Rules = append(d.Subject.Rules, d.req.Rules...)
	d.Waivers, err = readWaivers(trusted)
	return err
}

// noteSettingsEdits names edits to the files that shape a review, which take effect only in later ones.
func (d *draft) noteSettingsEdits() {
	reviewSettings := append(layout.Settings(), "/.gitattributes", "{contract,*.contract}.{json,yaml,yml,md}")
	for _, f := range d.Subject.Files {
		if !f.Whole && (glob.Match(reviewSettings, f.Path) || glob.Match(reviewSettings, f.OldPath)) {
			d.Notes = append(d.Notes, fmt.Sprintf("The change edits %s, which sets terms for reviews; such settings are read from the base.", f.Path))
		}
	}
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
				marks = append(marks, mark{fields[0], attr == "linguist-generated" || attr == "linguist-generated=true"})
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
