package input

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// ConsumeToken returns the bearer token, if any, from the file at path if isPathSet, and
// otherwise from an environment variable. It unsets variable, which a child process
// would otherwise inherit.
func ConsumeToken(variable, path string, isPathSet bool) (string, error) {
	token, source := os.Getenv(variable), variable
	if err := os.Unsetenv(variable); err != nil {
		return "", err
	}
	if isPathSet {
		source = path
		file, err := ReadFile(source)
		if err != nil {
			return "", fmt.Errorf("--token-file: %w", err)
		}
		text, err := file.DecodeText()
		if token = string(text); err != nil || strings.TrimSpace(token) == "" {
			return "", errors.Join(fmt.Errorf("%s contains no token", source), err)
		}
	}
	token = strings.TrimSpace(token)
	if slices.ContainsFunc([]byte(token), func(b byte) bool { return b <= ' ' || b > '~' }) {
		return "", fmt.Errorf("the token in %s must be one word of printable ASCII", source)
	}
	return token, nil
}
