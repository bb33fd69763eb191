package docs

import (
	"maps"
	"path"
	"strconv"

	"github.com/acpgen/acpgen/emit/sample"
	"github.com/acpgen/acpgen/internal/collection"
	"github.com/acpgen/acpgen/model"
)

// version is a protocol, with the indexes that its pages need.
type version struct {
	*model.Protocol
	site   *site
	source Source
	// name is "v1" or "v2", and also the directory of the pages.
	name string
	// other is the other version of the site, or nil.
	other *version
	locations
	references
	samples *sample.Builder

	// Only the goroutine that builds the version's pages uses these caches.
	descriptionCache map[string][]block
	rowCounts        map[rowCountKey]int
}

// locations maps each element to the location of its description.
type locations struct {
	// pageTypes have a page each. The other types are described on those pages.
	pageTypes       []*model.Type
	typeLocations   map[*model.Type]pageLocation
	methodLocations map[*model.Method]pageLocation
	// byName maps IDs to pages. elements also maps the IDs of members, variants and values.
	byName, elements map[string]pageLocation
}

func newVersion(s *site, source Source) *version {
	v := &version{
		Protocol: source.Protocol, site: s, source: source, name: getVersionName(source.Protocol.Version),
		typeLocations: map[*model.Type]pageLocation{}, methodLocations: map[*model.Method]pageLocation{},
		byName: map[string]pageLocation{}, elements: map[string]pageLocation{},
		samples:          sample.NewBuilder(source.Protocol),
		descriptionCache: map[string][]block{}, rowCounts: map[rowCountKey]int{},
	}
	v.assignTypeLocations()
	v.assignMethodLocations()
	v.assignElementLocations()
	v.indexReferences()
	return v
}

func getVersionName(number int) string { return "v" + strconv.Itoa(number) }

// locateOverview returns one of the version's overview pages.
func (v *version) locateOverview(page string) pageLocation {
	return pageLocation{page: path.Join(v.name, page)}
}

// isInline reports whether t is described on the page of the type that it is part of.
func isInline(t *model.Type) bool { return t.Owner != nil || t.Variant != nil && !t.Definition }

func (v *version) assignTypeLocations() {
	isVisible := map[*model.Type]bool{}
	markVisible := func(t *model.Type) bool {
		isNew := !t.Hidden && !isVisible[t]
		isVisible[t] = !t.Hidden
		return isNew
	}
	for _, t := range v.Types {
		if t.Definition {
			t.WalkTypes(markVisible)
		}
	}
	for _, m := range v.Methods {
		for _, message := range m.ListMessages() {
			message.GetPayloadType().WalkTypes(markVisible)
		}
	}
	for _, key := range v.MetaKeys {
		key.Type.WalkTypes(markVisible)
	}
	v.pageTypes = collection.FilterItems(v.Types, func(t *model.Type) bool { return isVisible[t] && !isInline(t) })
	names := assignSlugs(v.pageTypes, func(t *model.Type) (string, string) { return t.ID, t.ID })
	for _, t := range v.pageTypes {
		location := pageLocation{page: path.Join(v.name, typeDirectory, names[t])}
		v.byName[t.ID] = location
		v.assignTypeLocation(t, location)
	}
}

// assignTypeLocation records the location of t and of its inline types.
func (v *version) assignTypeLocation(t *model.Type, location pageLocation) {
	v.typeLocations[t] = location
	if t.Union != nil && t.Union.Type.Owner == t {
		v.assignTypeLocation(t.Union.Type, location)
	}
	for _, variant := range t.Variants {
		if isInline(variant.Type) {
			v.assignTypeLocation(variant.Type, v.locateVariant(variant))
		}
	}
}

// locateChild appends segment to the location of t. root starts the anchor if t has its own page.
func (v *version) locateChild(t *model.Type, root, segment string) pageLocation {
	location := v.typeLocations[t]
	if location.anchor == "" {
		location.anchor = root
	}
	location.anchor += segment
	return location
}

func (v *version) locateVariant(variant *model.Variant) pageLocation {
	return v.locateChild(variant.Union, variantRoot, getChoiceSegment(variant.Label))
}

func (v *version) locateField(t *model.Type, f *model.Field) pageLocation {
	return v.locateChild(t, fieldRoot, getMemberSegment(f.Name))
}

func (v *version) locateValue(t *model.Type, value *model.EnumValue) pageLocation {
	return v.locateChild(t, valueRoot, getChoiceSegment(value.Text))
}

// locateUse returns the row, on the method's page, of the element that use selects.
func (v *version) locateUse(use model.Use) pageLocation {
	location := v.methodLocations[use.Method]
	location.anchor = getPayloadName(use)
	for _, step := range use.Steps {
		switch {
		case step.Variant != nil:
			location.anchor += getChoiceSegment(step.Variant.Label)
		case step.Value != nil:
			location.anchor += getChoiceSegment(step.Value.Text)
		case step.Field.Name != "":
			location.anchor += getMemberSegment(step.Field.Name)
		}
	}
	return location
}

func (v *version) assignMethodLocations() {
	nameCounts := map[string]int{}
	for _, m := range v.Methods {
		nameCounts[m.Name]++
	}
	names := assignSlugs(v.Methods, func(m *model.Method) (string, string) {
		if nameCounts[m.Name] > 1 && m.IsNotification() {
			return m.Name + " " + m.GetKind(), m.GetKey()
		}
		return m.Name, m.GetKey()
	})
	for _, m := range v.Methods {
		v.methodLocations[m] = pageLocation{page: path.Join(v.name, methodDirectory, names[m])}
		if nameCounts[m.Name] == 1 || !m.IsNotification() {
			v.byName[m.Name] = v.methodLocations[m]
		}
	}
}

func (v *version) assignElementLocations() {
	maps.Copy(v.elements, v.byName)
	for _, key := range v.MetaKeys {
		v.elements[key.GetID()] = v.locateMetaKey(key)
	}
	for _, t := range v.Types {
		if v.typeLocations[t].page == "" {
			continue
		}
		for _, f := range t.Fields {
			if _, hasLocation := v.elements[f.ID]; !hasLocation || f.ID == t.ID+"."+f.Name {
				v.elements[f.ID] = v.locateField(t, f)
			}
		}
		for _, variant := range t.Variants {
			v.elements[variant.GetID()] = v.locateVariant(variant)
		}
		for _, value := range t.Values {
			v.elements[t.ID+"/"+value.Text] = v.locateValue(t, value)
		}
	}
}
