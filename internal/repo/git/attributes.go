package git

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// A conversion is how attributes make a file on disk differ from its blob.
type conversion struct {
	filter  string // the name of a filter, such as git-crypt, whose program the user's settings give
	builtIn bool   // git itself changes it: eol=crlf, ident or working-tree-encoding
}

// conversions returns those of the named files that have one. With an env that names
// an index, the attributes come from that, and otherwise from the working tree.
func (r *Repo) conversions(ctx context.Context, names, env []string) (map[string]conversion, error) {
	found := map[string]conversion{}
	if len(names) == 0 {
		return found, nil
	}
	args := []string{"check-attr", "-z", "--stdin", "--all"}
	if env != nil {
		args = append(args, "--cached")
	}
	out, err := r.run(ctx, proc.Cmd{Args: args, Env: env, Stdin: joinNUL(names)})
	for fields := strings.Split(out, "\x00"); len(fields) > 3; fields = fields[3:] {
		name, attribute, value := fields[0], fields[1], fields[2]
		c := found[name]
		switch {
		case value == "unset":
			continue
		case attribute == "filter":
			c.filter = value
		case attribute == "eol" && value == "crlf", attribute == "ident", attribute == "working-tree-encoding":
			c.builtIn = true
		default:
			continue
		}
		found[name] = c
	}
	return found, err
}

// Filtered returns those of the named files that the working tree has under a filter.
func (r *Repo) Filtered(ctx context.Context, names []string) ([]string, error) {
	found, err := r.conversions(ctx, names, nil)
	filters := r.checkoutConfig(ctx).filters
	maps.DeleteFunc(found, func(_ string, c conversion) bool { return !filters[c.filter] })
	return slices.Sorted(maps.Keys(found)), err
}

// attributeFiles returns the names of the .gitattributes among entries.
func attributeFiles(entries tree.Entries) []string {
	names := slices.Collect(maps.Keys(entries))
	return slice.Filter(names, func(name string) bool { return path.Base(name) == ".gitattributes" })
}

// attributeWords returns the words in all the .gitattributes among entries.
func attributeWords(entries tree.Entries) (words []string, err error) {
	for _, name := range attributeFiles(entries) {
		text, err := entries[name].Read()
		if err != nil {
			return nil, err
		}
		words = append(words, strings.Fields(string(text))...)
	}
	return words, nil
}

// clean replaces the named entries, which hold what the disk does, with what git
// would commit for them. What a filter decrypts thus gets into no tree.
func (d disk) clean(ctx context.Context, entries, head tree.Entries, names []string) error {
	found, err := d.repo.conversions(ctx, names, nil)
	if err != nil {
		return err
	}
	if err := d.refuseUnfiltered(ctx, entries, head, names, found); err != nil {
		return err
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		data, _ := entries[name].Read() // it is in memory
		return !found[name].builtIn && !d.config.filters[found[name].filter] && !bytes.Contains(data, []byte("\r\n"))
	})
	if len(names) == 0 {
		return nil
	}
	s, err := d.repo.newScratch(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	// Whether git converts line ends depends on the version that it has.
	if err := s.stage(ctx, head, names); err != nil {
		return err
	}
	args := []string{"-c", "core.safecrlf=false", "-c", "core.sparseCheckout=false", "-c", "core.ignoreCase=false"}
	for filter := range d.config.filters {
		args = append(args, "-c", "filter."+filter+".required=true") // or one that fails lets the plain text through
	}
	if _, err := s.run(ctx, joinNUL(names), append(args, "update-index", "--add", "-z", "--stdin")...); err != nil {
		return err
	}
	cleaned, err := s.entries(ctx, head)
	for name, entry := range cleaned {
		entry.Mode = entries[name].Mode
		entries[name] = entry
	}
	return err
}

// refuseUnfiltered reports a file that an uncommitted edit of the attributes takes out
// from under its filter. Nothing would encrypt it again, so it cannot be shown.
func (d disk) refuseUnfiltered(
	ctx context.Context, entries, head tree.Entries, names []string, now map[string]conversion,
) error {
	edited := func(name string) bool { return entries[name].ID != head[name].ID }
	files := slices.Concat(attributeFiles(head), attributeFiles(entries))
	if len(d.config.filters) == 0 || !slices.ContainsFunc(files, edited) {
		return nil
	}
	s, err := d.repo.newScratch(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	if err := s.stage(ctx, head, attributeFiles(head)); err != nil {
		return err
	}
	before, err := d.repo.conversions(ctx, names, s.env)
	for _, name := range names {
		if filter := before[name].filter; d.config.filters[filter] && !d.config.filters[now[name].filter] {
			return fmt.Errorf("%s is no longer under the filter %s, so seats would see what that hides: "+
				"restore .gitattributes, or if that is meant, commit both", name, filter)
		}
	}
	return err
}
