package providers

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/model/browse"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/sandbox"
	"github.com/crossexam/crossexam/internal/run/workspace"
)

// run runs a model's command in the sandbox, on this conversation's copy of one tree.
func (b *toolbox) run(ctx context.Context, side string, files fs.FS, command string) (string, error) {
	if strings.TrimSpace(command) == "" {
		return "", errors.New("the command is empty")
	}
	if b.copies[side] == nil {
		dir, err := workspace.Checkout(ctx, files, "model-"+side)
		if err != nil {
			return "", err
		}
		b.copies[side] = dir
	}
	dir := b.copies[side].Path
	box, err := toolchain.Box(ctx, "model", dir)
	if err != nil {
		box = sandbox.Box{Writable: []string{dir}} // no Go here; other commands still work
	}
	ctx, cancel := context.WithTimeoutCause(ctx, 2*time.Minute, errors.New("timed out after two minutes"))
	defer cancel()
	result, err := box.Run(ctx, proc.Cmd{Args: proc.Shell(command), Dir: dir, MaxOutput: 1 << 20})
	status := fmt.Sprintf("exit status %d", result.ExitCode)
	if err != nil {
		status = "ended: " + err.Error()
	}
	return ends(b.masker.Mask(status + "\n" + string(result.Stdout) + string(result.Stderr))), nil
}

// ends keeps the start and the end of long output, where the first error and the summary are.
func ends(text string) string {
	const half = browse.PageSize / 4
	if len(text) <= 2*half {
		return text
	}
	return fmt.Sprintf("%s\n(%d bytes left out)\n%s", textenc.Clip(text, half), len(text)-2*half, text[len(text)-half:])
}

// digest returns a hash of both trees, on all of which a command's output may depend.
func (b *toolbox) digest(ctx context.Context) string {
	if b.sum != "" {
		return b.sum
	}
	h := sha256.New()
	for _, files := range []fs.FS{b.trees.Base, b.trees.Head} {
		if files == nil {
			continue
		}
		err := browse.Walk(ctx, files, ".", func(name string) error {
			data, err := fs.ReadFile(files, name)
			fmt.Fprintf(h, "%q %x\n", name, sha256.Sum256(data))
			return err
		})
		fmt.Fprintln(h, err)
	}
	b.sum = fmt.Sprintf("%x", h.Sum(nil))
	return b.sum
}

func (b *toolbox) close() {
	for _, dir := range b.copies {
		_ = dir.Close() // what is left is swept by a later run
	}
}
