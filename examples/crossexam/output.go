package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
)

// An output writes a report to standard output and to each --out file.
type output struct {
	render.Options
	inv    *invocation
	format string
	files  []outFile
}

type outFile struct{ format, path string }

// outputFlags defines --format, --out and --detailed. A wrong format is refused as they are parsed.
func outputFlags(inv *invocation) *output {
	out := &output{inv: inv, format: "text"}
	formats := strings.Join(render.Names(), ", ")
	inv.Func("format", "print as `NAME`: "+formats+" (default text)", func(name string) error {
		out.format = name
		_, err := render.Named(name, nil)
		return err
	})
	inv.Func("out", "also write `FORMAT=PATH` (repeatable)", func(value string) error {
		name, path, _ := strings.Cut(value, "=")
		if path == "" {
			return errors.New("want FORMAT=PATH, such as sarif=review.sarif")
		}
		out.files = append(out.files, outFile{name, path})
		_, err := render.Named(name, nil)
		return err
	})
	inv.BoolVar(&out.Detailed, "detailed", false, "shorten nothing in the text format")
	return out
}

// paths returns the --out files.
func (o *output) paths() (paths []string) {
	for _, f := range o.files {
		paths = append(paths, f.path)
	}
	return paths
}

// write tries every destination, so that one that fails loses no other.
func (o *output) write(report *verify.Report) error {
	return errors.Join(o.print(report), o.writeFiles(report))
}

func (o *output) print(report *verify.Report) error {
	opts := o.Options
	opts.Color = render.WantsColor(o.inv.stdout)
	return renderTo(o.inv.stdout, o.format, &opts, report)
}

func (o *output) writeFiles(report *verify.Report) (errs error) {
	for _, f := range o.files {
		var buf bytes.Buffer
		err := renderTo(&buf, f.format, &o.Options, report)
		if err == nil {
			err = writeFile(o.inv.path(f.path), buf.Bytes())
		}
		if err != nil {
			errs = errors.Join(errs, fmt.Errorf("cannot write %s: %w", f.path, err))
		}
	}
	return errs
}

func renderTo(w io.Writer, format string, opts *render.Options, report *verify.Report) error {
	renderer, err := render.Named(format, opts)
	if err != nil {
		return err
	}
	return renderer.Render(w, report)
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
