// Command regenerate rewrites every derived file of the repository: generated/, the
// external declarations that the templates use, golden/ and the schemas for editors. It
// runs in the module root, and does not import generated/, so that it can replace a
// copy that does not compile.
package main

import (
	"errors"
	"flag"
	"log"
	"os"
	"os/exec"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/output"
	"github.com/acpgen/acpgen/internal/pipeline"
)

func main() {
	log.SetFlags(0)
	skipGoldens := flag.Bool("skip-goldens", false, "do not rewrite golden/ and the schemas for editors")
	flag.Parse()
	if err := regenerateFiles(*skipGoldens); err != nil {
		log.Fatal("regenerate: ", err)
	}
}

func regenerateFiles(skipGoldens bool) error {
	tree, err := buildOutput()
	if err != nil {
		return err
	}
	if err := writeTree(tree); err != nil {
		return err
	}
	declarations, err := extractExternalAPI()
	if err != nil {
		return err
	}
	if err := writeTree(&output.Tree{Dir: ".", Files: emit.Files{externalAPIPath: declarations}}); err != nil || skipGoldens {
		return err
	}
	// go test rebuilds acpgen, which embeds those declarations.
	updateCommand := exec.Command("go", "test", "./cmd/acpgen", "-run", "^Test(Golden|Update|EditorSchemasAreCurrent)", "-update")
	updateCommand.Stdout, updateCommand.Stderr = os.Stdout, os.Stderr
	return updateCommand.Run()
}

// buildOutput returns the expected content of generated/.
func buildOutput() (*output.Tree, error) {
	settings, err := config.LoadConfig(config.FileName)
	if err != nil {
		return nil, err
	}
	project, err := pipeline.LoadProject(settings)
	if err != nil {
		return nil, err
	}
	target, err := gomod.LocateTarget(settings.Out, settings.Extras...)
	if err != nil {
		return nil, err
	}
	tree, err := project.GenerateTree(target)
	for _, warning := range project.Warnings {
		err = errors.Join(err, warning)
	}
	return tree, err
}

// writeTree also replaces files without the generated-code marker, such as truncated ones.
func writeTree(tree *output.Tree) error {
	changes, err := tree.ListChanges()
	if err != nil {
		return err
	}
	for i := range changes {
		if changes[i].Status == output.Foreign {
			changes[i].Status = output.Stale
		}
	}
	return output.ApplyChanges(changes)
}
