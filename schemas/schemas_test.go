package schemas_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"testing"

	"github.com/acpgen/acpgen/schemas"
)

func TestEmbeddedSchemasMatchChecksums(t *testing.T) {
	for _, version := range schemas.Versions {
		actual := fmt.Sprintf("%x  schema.json\n%x  schema.unstable.json\n",
			sha256.Sum256(schemas.GetSchema(version, false).Data), sha256.Sum256(schemas.GetSchema(version, true).Data))
		if expected, err := os.ReadFile(fmt.Sprintf("v%d/SHA256SUMS", version)); err != nil || actual != string(expected) {
			t.Errorf("the v%d schemas do not match SHA256SUMS: %v\nactual:\n%sexpected:\n%s", version, err, actual, expected)
		}
	}
}
