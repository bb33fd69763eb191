package loader

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/acpgen/acpgen/model"
)

var notInGroupName = regexp.MustCompile(`[^a-z0-9]`)

// applyGroups assigns a group to every method and type. A type belongs to the first
// group from which it is reachable, unless a group lists it explicitly.
func (l *loader) applyGroups() {
	var roots []*model.Type
	for _, overlay := range l.in.Overlays {
		for _, entry := range overlay.Groups {
			types, err := l.applyGroup(entry)
			l.reportUnmatchedEntry(overlay, entry.Pos, entry.Unstable, err)
			roots = append(roots, types...)
		}
	}
	for _, root := range roots {
		propagateGroup(root, root.Group)
	}
	for _, m := range l.protocol.Methods {
		if prefix, _, _ := strings.Cut(m.Name, "/"); m.Group == nil {
			m.Group = l.findOrAddGroup(prefix, "")
		}
	}
	for _, group := range l.protocol.Groups {
		for _, m := range l.protocol.Methods {
			for _, message := range m.ListMessages() {
				if t := message.GetPayloadType(); m.Group == group && t.Group == nil {
					propagateGroup(t, group)
				}
			}
		}
	}
	for _, key := range l.protocol.MetaKeys {
		if key.Type.GetItemType().ID != "" && key.Type.GetItemType().Group == nil {
			propagateGroup(key.Type, l.findOrAddGroup("meta", "Values in _meta"))
		}
	}
	for _, t := range l.protocol.Types {
		if t.Group == nil {
			t.Group = l.findOrAddGroup("other", "")
		}
	}
}

func (l *loader) applyGroup(entry GroupEntry) (roots []*model.Type, err error) {
	for _, pattern := range entry.Methods {
		prefix, isPrefix := strings.CutSuffix(pattern, "*")
		hasMatch := false
		for _, m := range l.protocol.Methods {
			if m.Name == pattern || isPrefix && m.Group == nil && strings.HasPrefix(m.Name, prefix) {
				m.Group, hasMatch = l.findOrAddGroup(entry.Name, entry.Title), true
			}
		}
		if !hasMatch {
			err = errors.New("no method matches " + pattern)
		}
	}
	for _, id := range entry.Types {
		t, findErr := l.findType(id)
		if findErr != nil {
			err = findErr
			continue
		}
		t.Group = l.findOrAddGroup(entry.Name, entry.Title)
		roots = append(roots, t)
	}
	return roots, err
}

func (l *loader) findOrAddGroup(name, title string) *model.Group {
	normalizedName := cmp.Or(notInGroupName.ReplaceAllString(strings.ToLower(name), ""), "other")
	for _, group := range l.protocol.Groups {
		if group.Name == normalizedName {
			return group
		}
	}
	group := &model.Group{Name: normalizedName, Title: cmp.Or(title, model.DeriveGoName(normalizedName))}
	l.protocol.Groups = append(l.protocol.Groups, group)
	return group
}

func propagateGroup(root *model.Type, group *model.Group) {
	root.WalkTypes(func(t *model.Type) bool {
		if t != root && t.Group != nil {
			return false
		}
		t.Group = group
		return true
	})
}
