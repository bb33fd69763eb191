package scaffold

import (
	"bytes"
	"errors"
	"fmt"
	"go/format"
	"io/fs"
	"os"
	"path"
	"strings"
	"text/template"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/internal/output"
	"github.com/acpgen/acpgen/internal/pipeline"
	"github.com/acpgen/acpgen/templates"
)

const generatedDir = config.DefaultOut

// WriteFiles writes all files of p, or none. Call ApplyDefaults first.
func (p Project) WriteFiles() error {
	entries, err := os.ReadDir(p.Dir)
	switch {
	case len(entries) > 0:
		return fmt.Errorf("%s is not empty: it contains %s; specify a new or empty directory", p.Dir, entries[0].Name())
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: %w", p.Dir, errors.Unwrap(err))
	}
	files, err := p.BuildFiles()
	if err != nil {
		return err
	}
	_, err = (&output.Tree{Dir: p.Dir, Files: files}).WriteChanges()
	return err
}

// BuildFiles returns the project's own files, and the bindings that its config requests.
func (p Project) BuildFiles() (emit.Files, error) {
	files, err := p.renderTemplates()
	if err != nil {
		return nil, err
	}
	var cfg config.Config
	if err := input.DecodeYAML(input.File{Name: config.FileName, Data: files[config.FileName]}, &cfg); err != nil {
		return nil, err
	}
	pinnedSchemas, err := p.applySchemaSettings(files, &cfg)
	if err != nil {
		return nil, err
	}
	loadedProject, err := pipeline.LoadProjectWithSchemas(&cfg, pinnedSchemas)
	if err != nil {
		return nil, err
	}
	bindings, err := loadedProject.GenerateTree(gomod.Target{ImportPath: p.GetBindingsPath()})
	if err != nil {
		return nil, err
	}
	for _, warning := range loadedProject.Warnings {
		if p.OnWarning != nil {
			p.OnWarning(warning)
		}
	}
	if err := loadedProject.RewriteScaffold(files, bindings.Files, p.GetBindingsPath()); err != nil {
		return nil, err
	}
	for name, data := range bindings.Files {
		files[path.Join(generatedDir, name)] = data
	}
	return files, nil
}

func (p Project) renderTemplates() (emit.Files, error) {
	templateSet, err := template.ParseFS(templates.Scaffolds, p.listTemplatePatterns()...)
	if err != nil {
		return nil, err
	}
	files := emit.Files{}
	for _, t := range templateSet.Templates() {
		name, isFile := strings.CutSuffix(t.Name(), ".tmpl")
		if !isFile {
			continue
		}
		var text bytes.Buffer
		if err := t.Execute(&text, p); err != nil {
			return nil, err
		}
		if files[name] = text.Bytes(); path.Ext(name) == ".go" {
			if files[name], err = format.Source(text.Bytes()); err != nil {
				return nil, fmt.Errorf("template %s: %w", t.Name(), err)
			}
		}
	}
	return files, nil
}
