package acpos_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/acpgen/acpgen/templates/acpos"
)

func ExampleResolvePath() {
	root, err := os.MkdirTemp("", "workspace")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(root)

	path, err := acpos.ResolvePath([]string{root}, filepath.Join(root, "notes.txt"))
	fmt.Println(path.Name, err)
	_, err = acpos.ResolvePath([]string{root}, filepath.Join(root, "..", "notes.txt"))
	fmt.Println(errors.Is(err, acpos.ErrOutsideRoots))
	// Output:
	// notes.txt <nil>
	// true
}
