package checker

import (
	"cmp"
	"encoding/base64"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/acpgen/acpgen/templates/acpcodec"
	"github.com/acpgen/acpgen/templates/acprules"
)

// valueWalker checks scalars by the name of their member. It walks the decoded
// value, so that it skips free-form JSON such as rawInput, and unknown members.
type valueWalker struct {
	checker *Checker
	// path holds segments such as ".content" and "[2]".
	path          []string
	reportedPaths []string
}

func (w *valueWalker) walkValue(value reflect.Value, member string) {
	switch value.Kind() {
	case reflect.Interface:
		if !isVendorVariant(value) {
			w.walkValue(value.Elem(), member)
		}
	case reflect.Pointer:
		w.walkValue(value.Elem(), member)
	case reflect.Struct:
		w.walkStruct(value, member)
	case reflect.Slice:
		if value.Type().Elem().Kind() != reflect.Uint8 {
			for index := range value.Len() {
				w.walkChild(value.Index(index), "["+strconv.Itoa(index)+"]", member)
			}
		}
	case reflect.String:
		w.checkString(value.String(), member)
	default:
		if member == "line" && (value.CanUint() || value.CanInt()) && value.IsZero() {
			w.reportValue(acprules.LineOneBased, "0 is not a 1-based line number")
		}
	}
}

// isVendorVariant reports whether a union holds an extension, whose members have their own meaning.
func isVendorVariant(union reflect.Value) bool {
	tagged, ok := reflect.TypeAssert[interface{ WireTag() string }](union)
	return ok && strings.HasPrefix(tagged.WireTag(), "_")
}

func (w *valueWalker) walkChild(value reflect.Value, segment, member string) {
	w.path = append(w.path, segment)
	w.walkValue(value, member)
	w.path = w.path[:len(w.path)-1]
}

func (w *valueWalker) walkStruct(value reflect.Value, member string) {
	if strings.HasPrefix(value.Type().Name(), "Patch[") {
		if !value.IsZero() {
			if results := value.MethodByName("Get").Call(nil); results[1].Bool() {
				w.walkValue(results[0], member)
			}
		}
		return
	}
	for index, segment := range GetFieldSegments(value.Type()) {
		w.walkChild(value.Field(index), segment, strings.TrimPrefix(segment, "."))
	}
}

var fieldSegments sync.Map // reflect.Type to []string

// GetFieldSegments returns ".name" for each field of a struct, and the empty string
// for a union whose members are in the same JSON object.
func GetFieldSegments(structType reflect.Type) []string {
	if segments, ok := fieldSegments.Load(structType); ok {
		return segments.([]string)
	}
	var segments []string
	for field := range structType.Fields() {
		segment := ""
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			segment = "." + name
		}
		segments = append(segments, segment)
	}
	fieldSegments.Store(structType, segments)
	return segments
}

func (w *valueWalker) checkString(text, member string) {
	switch member {
	case "command":
		if w.path[0] != ".mcpServers" {
			return // a shell command
		}
		fallthrough
	case "path", "oldPath", "cwd", "additionalDirectories":
		if !isAbsolutePath(text) {
			w.reportValue(acprules.PathAbsolute, strconv.Quote(TruncateLine(text))+" is not an absolute path")
		}
	case "data", "blob":
		if _, err := base64.StdEncoding.DecodeString(text); err != nil {
			w.reportValue(acprules.Base64Valid, err.Error())
		}
	}
}

func (w *valueWalker) reportValue(rule *acprules.Rule, reason string) {
	path := strings.TrimPrefix(strings.Join(w.path, ""), ".")
	w.reportedPaths = append(w.reportedPaths, path)
	w.checker.reportViolation(rule, "%s: %s", path, reason)
}

// The agent's operating system is unknown, so POSIX, drive and UNC paths are all absolute.
var isAbsolutePath = regexp.MustCompile(`^(/|[A-Za-z]:[/\\]|\\\\)`).MatchString

// checkLists applies the rules that relate the items of a list.
func (c *Checker) checkLists(p *Payload) {
	getName := func(item Item) string { return item.Name }
	c.checkUniqueItems("options", p.Options, Item.GetID)
	c.checkUniqueItems("authMethods", p.AuthMethods, Item.GetID)
	c.checkUniqueItems("sessions", p.Sessions, Item.GetID)
	c.checkUniqueItems("availableModes", p.Modes.AvailableModes, Item.GetID)
	for _, options := range [][]Item{p.ConfigOptions, p.Update.ConfigOptions} {
		c.checkUniqueItems("configOptions", options, Item.GetID)
		for _, option := range options {
			c.checkSelectOption(option)
		}
	}
	if !c.isV2() {
		return
	}
	c.checkUniqueItems("mcpServers", p.MCPServers, getName)
	for _, commands := range [][]Item{p.AvailableCommands, p.Update.AvailableCommands} {
		c.checkUniqueItems("availableCommands", commands, getName)
		for _, command := range commands {
			if strings.ContainsFunc(command.Name, unicode.IsSpace) {
				c.reportViolation(acprules.CommandName, "the command name %q contains white space", command.Name)
			}
		}
	}
	for _, item := range slices.Concat(p.Update.Content, p.Subject.ToolCall.Content) {
		if item.Patch.Format == "git_patch" {
			c.checkPatchPaths(item.Patch.Text)
		}
	}
}

// GetID returns the member that identifies the item in its list.
func (i Item) GetID() string {
	return cmp.Or(i.OptionID, i.ConfigID, i.MethodID, i.SessionID, i.GroupID, i.Group, i.ID)
}

func (c *Checker) checkUniqueItems(member string, items []Item, getKey func(Item) string) {
	var keys []string
	for _, item := range items {
		keys = append(keys, getKey(item))
	}
	c.checkUniqueKeys(member, keys)
}

func (c *Checker) checkUniqueKeys(member string, keys []string) {
	slices.Sort(keys)
	for index := 1; index < len(keys); index++ {
		if keys[index] == keys[index-1] && keys[index] != "" {
			c.reportViolation(acprules.ItemIDUnique, "%s: %q occurs more than once", member, keys[index])
			return
		}
	}
}

func (c *Checker) checkSelectOption(option Item) {
	if option.Type != "select" || option.Options == nil {
		return
	}
	member, values := "configOptions["+strconv.Quote(option.GetID())+"].options", option.ListValues()
	c.checkUniqueItems(member, option.Options, Item.GetID)
	c.checkUniqueKeys(member, values)
	if currentValue := string(acpcodec.Unquote(option.CurrentValue)); !slices.Contains(values, currentValue) {
		c.reportViolation(acprules.ConfigValueListed, "%s: the currentValue %q is missing", member, currentValue)
	}
}

func (c *Checker) checkPatchPaths(patch string) {
	isHeader := true
	for line := range strings.Lines(patch) {
		isHeader = strings.HasPrefix(line, "diff --git ") || isHeader && !strings.HasPrefix(line, "@@")
		for _, prefix := range []string{"diff --git ", "--- ", "+++ ", "rename from ", "rename to ", "copy from ", "copy to "} {
			if path, ok := strings.CutPrefix(line, prefix); ok && isHeader && !isAbsolutePath(strings.TrimPrefix(path, `"`)) {
				c.reportViolation(acprules.PatchPaths, "the patch line %q has a relative path", strings.TrimSpace(line))
				return
			}
		}
	}
}
