package acpcodec

import (
	"runtime"
	"slices"
	"strings"
)

// Receiver is the context in which the receiver of a request checks its requirements.
type Receiver struct {
	// Offers holds the ids that the receiver offered for the method in initialize.
	Offers []string
	// IgnoredRequirements holds the ids of the requirements to skip.
	IgnoredRequirements []string
}

// CheckAsReceiver runs check and returns the first error that it reports. Unlike
// [Validate], it applies the conditions that depend on the receiver.
func CheckAsReceiver(receiver Receiver, check func(*Checker)) error {
	c := Checker{path: make([]pathSegment, 1, 8), receiver: &receiver}
	if check(&c); len(c.errs) > 0 {
		return c.errs[0]
	}
	return nil
}

// IsReceiver reports whether c was created by [CheckAsReceiver].
func (c *Checker) IsReceiver() bool { return c.receiver != nil }

// CheckRequirement runs check, and attributes its errors to the requirement id.
func (c *Checker) CheckRequirement(id string, check func()) {
	if c.IsReceiver() && slices.Contains(c.receiver.IgnoredRequirements, id) {
		return
	}
	c.requirementID = id
	check()
	c.requirementID = ""
}

// CheckAbsolutePath checks that path is absolute on the receiver's machine. A sender
// does not know that machine, so Validate accepts both POSIX and Windows syntax.
func (c *Checker) CheckAbsolutePath(path string) {
	acceptsWindowsSyntax := !c.IsReceiver() || runtime.GOOS == "windows"
	if !strings.HasPrefix(path, "/") && (!acceptsWindowsSyntax || !isAbsoluteWindowsPath(path)) {
		c.ReportError("expected an absolute path")
	}
}

func isAbsoluteWindowsPath(path string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return strings.HasPrefix(path, `\\`) ||
		len(path) >= len(`C:\`) && strings.Contains(letters, path[:1]) && (path[1:3] == `:\` || path[1:3] == ":/")
}

// CheckNonEmpty checks that text is not empty.
func (c *Checker) CheckNonEmpty(text string) {
	if text == "" {
		c.ReportError("expected a non-empty string")
	}
}

// CheckOffered checks that the receiver offered id. Under Validate it checks nothing.
func (c *Checker) CheckOffered(id string) {
	if c.IsReceiver() && !slices.Contains(c.receiver.Offers, id) {
		c.ReportError(quoteTruncated(id) + " was not offered for this method in initialize")
	}
}

// ReportUnsupported records a tag or enum value that the schema does not list. Validate
// accepts a custom one, which begins with "_", because the receiver may support it.
func (c *Checker) ReportUnsupported(value string) {
	if c.IsReceiver() || !strings.HasPrefix(value, "_") {
		c.ReportError(quoteTruncated(value) + " is not supported")
	}
}

// CheckUnique checks that no two items have the same key, which is their member keyName.
func CheckUnique[L ~[]T, T any](list L, c *Checker, keyName string, getKey func(T) (string, bool)) {
	seenKeys := map[string]bool{}
	CheckList(&list, c, func(item *T, c *Checker) {
		if key, ok := getKey(*item); ok {
			if seenKeys[key] {
				c.ReportMemberError(keyName, "duplicate value "+quoteTruncated(key))
			}
			seenKeys[key] = true
		}
	})
}

// CollectKeys returns the keys of the items that have one.
func CollectKeys[L ~[]T, T any](list L, getKey func(T) (string, bool)) (keys []string) {
	for _, item := range list {
		if key, ok := getKey(item); ok {
			keys = append(keys, key)
		}
	}
	return keys
}
