package providers

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/loosejson"
	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/model/browse"
	"github.com/crossexam/crossexam/internal/model/schema"
	"github.com/crossexam/crossexam/internal/run/workspace"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/panel"
)

const (
	readTool   = "read_file"
	listTool   = "list_files"
	searchTool = "search"
	runTool    = "run"
)

// A toolbox serves the tool calls of one conversation.
type toolbox struct {
	trees  panel.Trees
	canRun bool
	masker secret.Masker

	copies map[string]*workspace.Dir // by tree, for the run tool
	sum    string                    // see digest
}

func (b *toolbox) tools() []Tool {
	if b.trees.Head == nil {
		return nil
	}
	tool := func(name, description string, arguments ...schema.Property) Tool {
		arguments = append(arguments, schema.Field("tree", schema.Enum("head", "base")))
		return Tool{Name: name, Schema: json.RawMessage(schema.Object(arguments...)),
			Description: description + " The tree is head (after the change) or base (before it)."}
	}
	tools := []Tool{
		tool(readTool, "Read a file with its line numbers, from start_line (1 for the top). "+
			"The path is from the root of the tree.",
			schema.Field("path", schema.String), schema.Field("start_line", schema.Integer)),
		tool(listTool, `List a directory; "." is the root of the tree.`, schema.Strings("path")...),
		tool(searchTool, "Find the lines that match an RE2 regular expression, in the files under path; "+
			`"." is the whole tree. `+
			"Use it to find the callers of what changed.", schema.Strings("pattern", "path")...),
	}
	if b.canRun {
		tools = append(tools, tool(runTool,
			"Run a shell command in the root of your own copy of the tree, with no network, "+
				"for two minutes at most. Files that you write there last until you reply, and reach nobody.",
			schema.Strings("command")...))
	}
	return tools
}

// use serves a call. Whatever goes wrong is the model's to hear of and mend.
func (b *toolbox) use(ctx context.Context, call ToolCall) ToolResult {
	text, err := b.serve(ctx, call)
	if err != nil {
		return ToolResult{Text: textenc.Clip(b.masker.Mask(err.Error()), 1000), Failed: true}
	}
	return ToolResult{Text: strings.ToValidUTF8(cmp.Or(text, "(nothing)"), "\uFFFD")}
}

func (b *toolbox) serve(ctx context.Context, call ToolCall) (string, error) {
	if !slices.ContainsFunc(b.tools(), func(t Tool) bool { return t.Name == call.Name }) {
		return "", fmt.Errorf("there is no tool %s", textenc.Brief(call.Name))
	}
	args, err := loosejson.Parse(cmp.Or(call.Arguments, "{}"), 10)
	if err != nil || args.Kind != loosejson.Object {
		return "", errors.New("the arguments are not a JSON object")
	}
	side := strings.ToLower(cmp.Or(args.Get("tree").Text, "head"))
	files := map[string]fs.FS{"head": b.trees.Head, "base": b.trees.Base}[side]
	if files == nil {
		return "", fmt.Errorf("there is no tree %s", textenc.Brief(side))
	}
	t, name := browse.Tree{Files: files, Masker: b.masker}, args.Get("path").Text
	switch call.Name {
	case readTool:
		return t.Read(name, lineOf(args.Get("startline").Text))
	case listTool:
		return t.List(name)
	case searchTool:
		return t.Search(ctx, args.Get("pattern").Text, name)
	}
	return b.run(ctx, side, files, args.Get("command").Text)
}
