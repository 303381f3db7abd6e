// Package filekind tells source code from the other files in a tree.
package filekind

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The kinds of file. Whatever is not known to be something else is source,
// because source that nobody examined prevents a pass.
const (
	Source    = ""
	Docs      = "docs"
	Settings  = "settings"
	Data      = "data"
	Binary    = "binary"
	Submodule = "submodule"
	Lock      = "lock file"
	Generated = "generated"
	Excluded  = "excluded"
)

var (
	codeExts = strings.Fields(`
		.go .s .c .h .cc .cpp .cxx .hpp .m .mm .rs .zig .java .kt .kts .scala .cs .fs .swift .dart .py .rb .php .pl
		.lua .r .js .jsx .mjs .cjs .ts .tsx .vue .svelte .ex .exs .erl .hs .ml .clj .sh .bash .zsh .fish .ps1 .bat
		.cmd .sql .tf .sol .proto .groovy .gradle .vb .vbs .jl .nim .cr .d .pas .f90 .cob .el .lisp .scm .tcl .awk
		.hh .cu .mts .cts .pyx .psm1 .jsp .erb .html`)
	binaryExts = strings.Fields(`
		.png .jpg .jpeg .gif .webp .ico .bmp .pdf .zip .gz .tar .jar .bin .dat .db .wasm .woff .woff2 .ttf .mp3 .mp4
		.exe .dll .so .a .o`)
	docExts = strings.Fields(`
		.md .markdown .mdx .txt .rst .adoc .org .tex .texi .svg .1 .5 .7 .8 .man .cff .drawio .excalidraw`)
	licenceNames = strings.Fields(`license licence copying readme`)
	docNames     = strings.Fields(`
		readme license licence copying notice authors contributors maintainers changelog changes history news
		patents todo version`)

	settingExts = strings.Fields(`
		.yaml .yml .json .jsonc .json5 .toml .ini .cfg .conf .config .properties .xml .env .mod .work .mk
		.dockerfile .plist .service .desktop .example .sample .nix .bazel`)
	settingNames = strings.Fields(`
		makefile gnumakefile dockerfile containerfile justfile procfile brewfile gemfile vagrantfile codeowners
		owners`)

	lockNames = strings.Fields(`
		go.sum go.work.sum package-lock.json npm-shrinkwrap.json pnpm-lock.yaml packages.lock.json`)
	rowExts = strings.Fields(`.csv .tsv .psv .jsonl .ndjson .dump .log`)
)

// Of returns the kind of the file name, given its content.
func Of(name string, content []byte) string {
	base := strings.ToLower(path.Base(name))
	ext := path.Ext(base)
	stem, _, _ := strings.Cut(base, ".")
	shouted := strings.HasPrefix(path.Base(name), strings.ToUpper(stem)) // as in LICENSE.apache
	// Code stays code whatever bytes it holds, or one NUL would hide it.
	code := slices.Contains(codeExts, ext) || bytes.HasPrefix(content, []byte("#!"))
	switch {
	case !code && isBinary(ext, content[:min(len(content), 8000)]):
		return Binary
	case IsRows(name), slices.Contains(strings.Split(name, "/"), "testdata"), ext == ".golden", ext == ".snap":
		return Data
	case code:
		return Source
	case slices.Contains(lockNames, base), ext == ".lock":
		return Lock
	case slices.Contains(settingExts, ext), slices.Contains(settingNames, base), stem == "":
		return Settings
	case strings.HasSuffix(stem, "file") && slices.Contains(settingNames, stem): // as in Dockerfile.dev
		return Settings
	case slices.Contains(docExts, ext), shouted && slices.Contains(licenceNames, stem):
		return Docs
	case ext == "" && slices.Contains(docNames, strings.Split(base, "-")[0]):
		return Docs
	}
	return Source
}

// isBinary reports whether the start of a file holds a NUL, and is not text in spite of it.
func isBinary(ext string, start []byte) bool {
	if bytes.IndexByte(start, 0) < 0 {
		return false
	}
	odd := 0
	for _, r := range string(start) {
		if r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) {
			odd++
		}
	}
	return slices.Contains(binaryExts, ext) || 5*odd > len(start)
}

// IsRows reports whether name is a file of records, which a model is shown a [Sample] of.
func IsRows(name string) bool {
	base := strings.ToLower(path.Base(name))
	return slices.Contains(rowExts, path.Ext(base)) || base == "dump.sql" || strings.HasSuffix(base, ".dump.sql")
}

var generated = regexp.MustCompile(`(?m)^\W{1,4}(Code generated .* DO NOT EDIT\.|@generated\b)`)

// IsGenerated reports whether content opens with a generator's mark.
func IsGenerated(content []byte) bool {
	top := content[:min(len(content), 4000)]
	if i := bytes.Index(top, []byte("\npackage ")); i >= 0 {
		top = top[:i] // a generator's own source holds the mark further down
	}
	return bytes.Contains(top, []byte("generated")) && generated.Match(top)
}
