package setup

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/crossexam/crossexam/internal/repo/git"
)

// A project is what the settings depend on.
type project struct {
	Go      bool
	Tests   []string // commands, for other languages
	Setup   string
	Exclude []string
	Vendor  string // of the models that are proposed
}

// testCommands are by the file that marks a project of another language.
var testCommands = []struct{ marker, command string }{
	{"package.json", "npm test"}, {"pyproject.toml", "pytest"}, {"Cargo.toml", "cargo test"},
}

func settingsFile(ctx context.Context, repo *git.Repo) (File, error) {
	names, err := repo.Names(ctx)
	if err != nil {
		return File{}, err
	}
	var text strings.Builder
	err = template.Must(template.New("").Parse(embedded("settings.tmpl"))).Execute(&text, projectOf(names))
	file := File{
		Path: ".crossexam.yaml", Content: text.String(),
		Next: "merge it, since reviews read it from their base",
	}
	if _, err := os.Lstat(filepath.Join(repo.Root, ".crossexam.yml")); err == nil {
		file.Path = ".crossexam.yml" // the two together would stop every review
	}
	return file, err
}

func projectOf(names []string) project {
	p := project{Vendor: "anthropic"}
	if i := slices.IndexFunc(vendors, vendor.hasKey); i >= 0 {
		p.Vendor = vendors[i].name
	}
	p.Go = slices.ContainsFunc(names, func(name string) bool { return path.Base(name) == "go.mod" })
	for _, dir := range []string{"vendor/", "third_party/"} {
		if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, dir) }) {
			p.Exclude = append(p.Exclude, "/"+dir)
		}
	}
	if p.Go {
		return p // beside Go, such a marker is often for the docs or a tool, and has no tests
	}
	for _, t := range testCommands {
		if slices.Contains(names, t.marker) {
			p.Tests = append(p.Tests, t.command)
		}
	}
	if slices.Contains(names, "package-lock.json") {
		p.Setup = "npm ci"
	}
	return p
}
