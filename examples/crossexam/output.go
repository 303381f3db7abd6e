package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
)

// An output writes a report to standard output and to each --out file.
type output struct {
	inv      *invocation
	primary  verify.Renderer
	files    []outFile
	detailed bool

	milestone string
	hide      render.Hide
}

type outFile struct {
	renderer verify.Renderer
	path     string
}

// outputFlags defines --format, --out and --detailed. A wrong format is refused as they are parsed.
func outputFlags(inv *invocation) *output {
	out := &output{inv: inv, primary: render.Text{}}
	inv.Func("format", "print as `NAME`: text, json, markdown, sarif, rdjson, junit, html or comment", func(name string) (err error) {
		out.primary, err = render.Named(name)
		return err
	})
	inv.Func("out", "also write `FORMAT=PATH` (repeatable)", func(value string) error {
		name, path, _ := strings.Cut(value, "=")
		if path == "" {
			return errors.New("want FORMAT=PATH, such as sarif=review.sarif")
		}
		renderer, err := render.Named(name)
		out.files = append(out.files, outFile{renderer, path})
		return err
	})
	inv.BoolVar(&out.detailed, "detailed", false, "shorten nothing in the text format")
	return out
}

// write tries every destination, so that one that fails loses no other.
func (o *output) write(report *verify.Report) error {
	errs := []error{o.tuned(o.primary, render.WantsColor(o.inv.stdout)).Render(o.inv.stdout, report)}
	for _, f := range o.files {
		var buf bytes.Buffer
		err := o.tuned(f.renderer, false).Render(&buf, report)
		if err == nil {
			err = writeFile(o.inv.path(f.path), buf.Bytes())
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("cannot write %s: %w", f.path, err))
		}
	}
	return errors.Join(errs...)
}

func (o *output) tuned(r verify.Renderer, color bool) verify.Renderer {
	switch r.(type) {
	case render.Text:
		return render.Text{Color: color, Detailed: o.detailed, Hide: o.hide}
	case render.Markdown:
		return render.Markdown{Milestone: o.milestone, Hide: o.hide}
	}
	return r
}

// writeFile replaces a file whole. A link in its place is replaced too, not followed.
func writeFile(path string, data []byte) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666) // a pipe or a device
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".crossexam-tmp-")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Chmod(0o644), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
