package adapter

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

// filePatch is the part of a Git patch that changes one file.
type filePatch struct {
	text string
	// name is the new path, or the old one of a deleted file. It may be empty.
	name  string
	hunks []hunk
	// isEmptyFile is true if the header adds or deletes a file without content.
	isEmptyFile bool
}

// hunk holds the old and new lines of a hunk, context included.
type hunk struct {
	oldText, newText string
	// isWholeFile is true if one side is empty and the other starts at line 1.
	isWholeFile bool
}

var (
	hunkHeader = regexp.MustCompile(`^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)
	// emptyFileHeader matches the complete patch of an empty file, whose blob is e69de29.
	emptyFileHeader = regexp.MustCompile(`^diff --git .*\n(new|deleted) file mode \d+\n?(index (0+\.\.e69de29\w*|e69de29\w*\.\.0+)\n?)?\n*$`)
)

// parseGitPatch returns false if the patch is empty or a hunk is malformed.
func parseGitPatch(patch string) ([]filePatch, bool) {
	var files []filePatch
	for rest := patch; rest != ""; {
		file, remainingText, ok := parseFilePatch(rest)
		if !ok {
			return nil, false
		}
		files, rest = append(files, file), remainingText
	}
	return files, files != nil
}

// parseFilePatch parses the first file of patch, and returns the text after it.
func parseFilePatch(patch string) (file filePatch, rest string, ok bool) {
	for rest = patch; rest != ""; {
		line, remainingText, _ := strings.Cut(rest, "\n")
		names, isGitHeader := strings.CutPrefix(line, "diff --git ")
		if isGitHeader && len(rest) < len(patch) || file.hunks != nil && strings.HasPrefix(line, "--- ") {
			break
		}
		switch {
		case strings.HasPrefix(line, "@@ "):
			var parsedHunk hunk
			if parsedHunk, remainingText, ok = parseHunk(line, remainingText); !ok {
				return file, "", false
			}
			file.hunks = append(file.hunks, parsedHunk)
		case file.hunks != nil && line != "":
			return file, "", false // the hunk has more lines than its header counts
		case isGitHeader:
			// Both names have the same length, unless the file was renamed.
			file.name = unquoteGitPath(names[min(len(names)/2+1, len(names)):])
		case strings.HasPrefix(line, "--- "), strings.HasPrefix(line, "+++ "):
			if name := unquoteGitPath(line[len("--- "):]); name != nullDevice {
				file.name = name
			}
		}
		rest = remainingText
	}
	file.text = patch[:len(patch)-len(rest)]
	file.isEmptyFile = file.hunks == nil && emptyFileHeader.MatchString(file.text)
	return file, rest, true
}

// parseHunk reads the lines that header counts from body, and returns the rest.
func parseHunk(header, body string) (parsed hunk, rest string, ok bool) {
	match := hunkHeader.FindStringSubmatch(header)
	if match == nil {
		return parsed, "", false
	}
	// A count that overflows is never reached.
	oldCount, _ := strconv.Atoi(cmp.Or(match[2], "1"))
	newCount, _ := strconv.Atoi(cmp.Or(match[4], "1"))
	parsed.isWholeFile = oldCount == 0 && match[3] == "1" || newCount == 0 && match[1] == "1"
	var oldText, newText strings.Builder
	for rest = body; oldCount > 0 || newCount > 0; {
		if rest == "" {
			return parsed, "", false
		}
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		line = cmp.Or(line, " ") // some tools omit the prefix of an empty context line
		text := line[1:] + "\n"
		if strings.HasPrefix(rest, `\`) { // "\ No newline at end of file"
			_, rest, _ = strings.Cut(rest, "\n")
			text = line[1:]
		}
		isOld, isNew := line[0] == ' ' || line[0] == '-', line[0] == ' ' || line[0] == '+'
		if !isOld && !isNew || isOld && oldCount == 0 || isNew && newCount == 0 {
			return parsed, "", false
		}
		if isOld {
			oldText.WriteString(text)
			oldCount--
		}
		if isNew {
			newText.WriteString(text)
			newCount--
		}
	}
	parsed.oldText, parsed.newText = oldText.String(), newText.String()
	return parsed, rest, true
}

const nullDevice = "/dev/null"

// unquoteGitPath reverses Git's quoting, and removes a tab and the timestamp after it.
func unquoteGitPath(name string) string {
	name, _, _ = strings.Cut(strings.TrimSuffix(name, "\r"), "\t")
	if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return unquoted
	}
	return name
}
