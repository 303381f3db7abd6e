package loop

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/model/browse"
	"github.com/crossexam/crossexam/internal/model/schema"
	"github.com/crossexam/crossexam/internal/repo/glob"
	"github.com/crossexam/crossexam/internal/repo/layout"
	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/providers"
)

// A fileTools value serves the tool calls of a model that plans or builds.
type fileTools struct {
	files tree.Entries // all that it may see or change
	disk  *os.Root     // nil if it may only read
}

func (d *fileTools) tools() []providers.Tool {
	tool := func(name, description string, arguments ...string) providers.Tool {
		object := schema.Object(schema.Strings(arguments...)...)
		return providers.Tool{Name: name, Description: description, Schema: json.RawMessage(object)}
	}
	tools := []providers.Tool{
		tool("list_files", `List a directory; "." is the root of the repository.`, "path"),
		tool("read_file", "Read a file. The path is from the root of the repository.", "path"),
		tool("search", "Find the lines that match an RE2 regular expression, in the files below path.",
			"pattern", "path"),
	}
	if d.disk == nil {
		return tools
	}
	return append(tools,
		tool("write_file", "Create a file, or replace all of it.", "path", "text"),
		tool("edit_file", "Replace old, which must occur exactly once in the file, with text.", "path", "old", "text"),
		tool("delete_file", "Delete a file.", "path"))
}

// use serves a call. Whatever goes wrong is the model's to hear of and mend.
func (d *fileTools) use(ctx context.Context, call providers.ToolCall) providers.ToolResult {
	text, err := d.serve(ctx, call)
	if err != nil {
		text = secret.Mask(err.Error())
	}
	text = strings.ToValidUTF8(textenc.Clip(cmp.Or(text, "(nothing)"), 128<<10), "\uFFFD")
	return providers.ToolResult{Text: text, Failed: err != nil}
}

func (d *fileTools) serve(ctx context.Context, call providers.ToolCall) (string, error) {
	var args struct {
		Path, Pattern, Old string
		Text               *string
	}
	if !slices.ContainsFunc(d.tools(), func(t providers.Tool) bool { return t.Name == call.Name }) {
		return "", errors.New("there is no such tool")
	} else if err := json.Unmarshal([]byte(call.Arguments), &args); err != nil {
		return "", fmt.Errorf("the arguments are not a JSON object of strings: %w", err)
	}
	name, view := path.Clean(args.Path), browse.Tree{Files: d.files.FS(), Masker: secret.NewMasker()}
	switch {
	case call.Name == "list_files":
		return view.List(name)
	case call.Name == "read_file":
		return d.shown(name)
	case call.Name == "search":
		return view.Search(ctx, args.Pattern, name)
	case call.Name == "delete_file":
		return "done", d.delete(name)
	case args.Text == nil:
		return "", errors.New("the argument text is missing")
	case call.Name == "edit_file":
		return "done", d.edit(name, args.Old, *args.Text)
	}
	return "done", d.write(name, *args.Text)
}

func (d *fileTools) read(name string) (string, error) {
	entry, ok := d.files[name]
	if !ok || !entry.Mode.IsRegular() {
		return "", fmt.Errorf("%q is no file of the repository", name)
	}
	data, err := entry.Read()
	if bytes.IndexByte(data, 0) >= 0 {
		return "", fmt.Errorf("%q is binary", name)
	}
	return string(data), err
}

// shown returns as much of a file as may go to a model.
func (d *fileTools) shown(name string) (string, error) {
	text, err := d.read(name)
	return browse.Shown(secret.NewMasker(), name, text), err
}

func (d *fileTools) edit(name, old, text string) error {
	content, err := d.read(name)
	if err != nil {
		return err
	}
	// It must match what was shown too, or a secret could be guessed letter by letter.
	if shown, _ := d.shown(name); old == "" || strings.Count(shown, old) != 1 || strings.Count(content, old) != 1 {
		return errors.New("old must occur exactly once; give more of the text around it")
	}
	return d.write(name, strings.Replace(content, old, text, 1))
}

func (d *fileTools) write(name, text string) error {
	if err := d.writable(name); err != nil {
		return err
	}
	if was, _ := d.read(name); strings.Count(text, secret.Masked) > strings.Count(was, secret.Masked) {
		return fmt.Errorf("%s stands for a secret, which this would destroy; use edit_file on the lines around it",
			secret.Masked)
	}
	if err := d.disk.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	if err := d.disk.WriteFile(name, []byte(text), 0o666); err != nil {
		return err
	}
	d.files[name] = tree.Of(tree.File, []byte(text))
	return nil
}

func (d *fileTools) delete(name string) error {
	if err := d.writable(name); err != nil {
		return err
	}
	delete(d.files, name)
	return d.disk.Remove(name)
}

// writable refuses git's own files, whatever lies behind a link, and files that
// the model cannot see, which version control could not bring back.
func (d *fileTools) writable(name string) error {
	if !fs.ValidPath(name) || strings.ContainsAny(name, `\:~`) {
		return fmt.Errorf("%q is no plain path from the root of the repository", name)
	}
	if glob.Match([]string{layout.LocalSettings}, strings.ToLower(name)) { // every later review would trust it
		return errors.New("the user's local settings are not yours to change")
	}
	for at := name; at != "."; at = path.Dir(at) {
		info, err := d.disk.Lstat(at)
		switch {
		case strings.EqualFold(strings.TrimRight(path.Base(at), ". "), ".git"):
			return errors.New("git's own files are not yours to change")
		case err != nil:
		case at != name && !info.IsDir(), at == name && (!info.Mode().IsRegular() || d.files[name].Read == nil):
			return fmt.Errorf("%q is a link, a directory or an ignored file, and is not yours to change", at)
		}
	}
	return nil
}
