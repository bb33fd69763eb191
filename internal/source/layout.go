package source

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/schemas"
)

// schemaDirectory holds the schemas in upstream's repository and in its npm package.
const schemaDirectory = "schema"

// listLayouts returns the paths at which a schema directory has held a version's stable
// and unstable forms, the newest first.
func listLayouts(version int) [][2]string {
	candidatePaths := [][2]string{
		{fmt.Sprintf("v%d/%s", version, Stable), fmt.Sprintf("v%d/%s", version, Unstable)},
		{fmt.Sprintf("schema.v%d.json", version), fmt.Sprintf("schema.v%d.unstable.json", version)},
	}
	if version == 1 {
		candidatePaths = append(candidatePaths, [2]string{Stable, Unstable})
	}
	return candidatePaths
}

// fileReader reads a file by its slash-separated name in a schema directory.
type fileReader func(name string) (input.File, error)

// readRevisions finds the revisions in a schema directory.
func readRevisions(origin string, readFile fileReader) (Revisions, error) {
	revisions := Revisions{}
	for _, version := range schemas.Versions {
		for _, names := range listLayouts(version) {
			files, err := readForms(names, readFile)
			if err != nil {
				return nil, err
			}
			if len(files) > 0 {
				revisions[version] = Revision{Origin: origin, Files: files}
				break
			}
		}
	}
	return revisions, nil
}

func readForms(names [2]string, readFile fileReader) (map[string]input.File, error) {
	files := map[string]input.File{}
	for i, form := range []string{Stable, Unstable} {
		switch file, err := readFile(names[i]); {
		case err == nil:
			files[form] = file
		case !errors.Is(err, fs.ErrNotExist):
			return nil, err
		}
	}
	return files, nil
}

// readDirectory reads dir, which is a checkout, its schema directory, or the directory of one version.
func readDirectory(dir string) (Revisions, error) {
	origin := filepath.ToSlash(filepath.Clean(dir))
	if releaseName.MatchString(origin) {
		origin = "./" + origin
	}
	newReader := func(directory string) fileReader {
		return func(name string) (input.File, error) { return input.ReadFile(filepath.Join(dir, directory, name)) }
	}
	revisions, err := readRevisions(origin, newReader(schemaDirectory))
	if err != nil || len(revisions) > 0 {
		return revisions, err
	}
	if revisions, err = readRevisions(origin, newReader(".")); err != nil || len(revisions) > 1 {
		return revisions, err
	}
	for version, revision := range revisions {
		// A bare schema.json is of v1 only in upstream's own directory.
		if schema := revision.SelectSchema(false); version == 1 && filepath.Base(dir) != schemaDirectory {
			version, err = detectVersion(schema)
		}
		return Revisions{version: revision}, err
	}
	return nil, fmt.Errorf("%s: there is no %s in this directory, in %s/ or in %[3]s/v1/", dir, Stable, schemaDirectory)
}
